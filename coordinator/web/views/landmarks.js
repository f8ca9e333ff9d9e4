// Every landmark, with a plan of where they stand.

import { get, getAll } from "../api.js";
import { addPhotos } from "../parts/adding.js";
import { button, chooser, heading, stretch } from "../parts/controls.js";
import { el, fill } from "../parts/dom.js";
import { acceptDrops, withPaths } from "../parts/dropping.js";
import { empty, reporting } from "../parts/feedback.js";
import { icon } from "../parts/icons.js";
import { plan } from "../parts/plan.js";
import { runningJob, train } from "../parts/progress.js";
import { thumbnail } from "../parts/thumbnail.js";
import { counted, joined } from "../parts/words.js";

const SEARCH_FROM = 9;

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

const tile = (landmark) =>
  el(
    "li",
    el(
      "a.card.tile",
      { href: `#/landmarks/${landmark.id}` },
      thumbnail(landmark.cover),
      el("strong", { dir: "auto" }, landmark.name),
      el("span.muted", counted(landmark.photos, "photo")),
    ),
  );

function gallery(known) {
  const results = el("div");
  const search = (text) => {
    const found = known.filter(({ name }) => folded(name).includes(folded(text.trim())));
    fill(
      results,
      found.length
        ? stretch(el("ul.tiles"), found, tile)
        : el("p.muted", "No landmark has that name."),
    );
  };
  search("");
  const box = { type: "search", placeholder: "Find a landmark", "aria-label": "Find a landmark" };
  const oninput = (event) => search(event.target.value);
  return el("div.stack", known.length >= SEARCH_FROM && el("input", { ...box, oninput }), results);
}

export async function landmarks({ signal, refresh }) {
  const [known, models, training, negatives] = await Promise.all([
    getAll("v1/landmarks", signal),
    getAll("v1/models", signal),
    runningJob("train", signal),
    get("v1/photos?landmark=_unknown&limit=1", signal),
  ]);
  const place = el("div.banner");
  const add = (files) => addPhotos(files, { known, place, refresh });
  const chosen = (files) => add(withPaths(files));
  const adders = [
    chooser(".on-desktops", [icon("folder"), "Add a folder"], { webkitdirectory: true }, chosen),
    chooser(
      "",
      [icon("photo"), "Add photos"],
      { multiple: true, accept: "image/*,.heic,.heif" },
      chosen,
    ),
  ];
  acceptDrops(signal, add);
  if (!known.length) {
    const how =
      "Add ten or so photos of each, from different sides. Drop a folder here, and each folder in it becomes a landmark.";
    return [
      heading("Landmarks"),
      place,
      el("div.dropzone", empty("landmark", "No landmarks yet", how, adders)),
    ];
  }

  const photos = known.reduce((sum, landmark) => sum + landmark.photos, 0);
  const published = models.find((model) => model.published);
  if (training) reporting(() => train(place, signal, training).then(refresh));
  else if (!published) fill(place, el("p", "Train a model to start recognising these landmarks."));
  else if (published.photos !== photos)
    fill(place, el("p", "The photos have changed since the published model was trained."));
  const trainer = button(".primary", "Train", () => train(place, signal).then(refresh));
  const summary = [
    joined(counted(known.length, "landmark"), counted(photos, "photo")),
    negatives.total > 0 && [
      " · ",
      el("a", { href: "#/landmarks/_unknown" }, `${negatives.total} of no landmark`),
    ],
  ];
  return [
    heading("Landmarks", summary, adders, trainer),
    place,
    el("div.atlas", gallery(known), plan(known)),
  ];
}
