// Training, publishing and rolling back.

import { getAll, post } from "../api.js";
import { badge, button, heading } from "../parts/controls.js";
import { el } from "../parts/dom.js";
import { empty, reporting, toast } from "../parts/feedback.js";
import { runningJob, train } from "../parts/progress.js";
import { counted, joined, moment } from "../parts/words.js";

const row = (model, switchTo) =>
  el(
    "li",
    el(
      "div",
      el("strong", `${counted(model.landmarks, "landmark")}, ${counted(model.photos, "photo")}`),
      el(
        "p.muted",
        joined(
          moment(model.trained_at),
          `${model.recipe.method} method`,
          model.recipe.deep && "deep",
        ),
        " · ",
        el("code", model.id),
      ),
    ),
    model.held_back && badge("Worse on the check set", "warn"),
    model.published
      ? badge("Published", "good")
      : button("", "Publish", () => switchTo(`v1/models/${model.id}/publish`)),
  );

export async function models({ signal, refresh }) {
  const [kept, training] = await Promise.all([
    getAll("v1/models", signal),
    runningJob("train", signal),
  ]);
  const place = el("div.banner");
  const trainer = button(".primary", "Train", () => train(place, signal).then(refresh));
  if (training) reporting(() => train(place, signal, training).then(refresh));
  if (!kept.length) {
    return [
      heading("Models"),
      place,
      empty("layers", "No models yet", "Training builds one from the landmarks' photos.", trainer),
    ];
  }

  async function switchTo(path) {
    toast(`Model ${(await post(path)).id} answers now.`);
    refresh();
  }

  const rollBack = kept.length > 1 && button("", "Roll back", () => switchTo("v1/models:rollback"));
  return [
    heading(
      "Models",
      "The published one answers. Queries go on during a training.",
      rollBack,
      trainer,
    ),
    place,
    el(
      "ul.card.rows",
      kept.map((model) => row(model, switchTo)),
    ),
  ];
}
