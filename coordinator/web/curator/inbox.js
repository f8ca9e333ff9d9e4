// Visitors' photos, one at a time and most useful first.

import { useGet } from "../core/data.js";
import { scope } from "../core/session.js";
import { html, useRef, useState } from "../core/view.js";
import { counted, labelOf, moment, NO_LANDMARK, percent } from "../core/words.js";
import { badge, heading, useOnce } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { PAGE_SIZE } from "../parts/lists.js";
import { empty, pending } from "../parts/notices.js";
import { picture } from "../parts/pictures.js";
import { shortcut } from "../parts/shortcuts.js";
import { undoably } from "./changes.js";
import { TrainingNotice } from "./jobs.js";
import { picked, picker } from "./picker.js";
import { Samples } from "./samples.js";

/** @param {{ item: Api["InboxItem"], skip: Work, onDecision: Work }} props */
function Item({ item: { id, model, visitor, agrees, expires_at }, skip, onDecision }) {
  const [[once], landmark, name] = [useOnce(), visitor?.landmark_id, visitor?.landmark];
  /** @param {Api["Review"]["decision"]} decision @param {string | null} [landmark] */
  async function review(decision, landmark) {
    onDecision();
    const body = { photos: [id], decision, landmark };
    const { failures } = await undoably("POST", "v1/inbox:review", { body });
    if (failures.length) throw new Error(`the photo stays in the inbox, as ${failures[0].error}`);
  }
  /** One at a time, as they are of one photo. @param {Parameters<typeof review>} decision */
  const decide =
    (...decision) =>
    () =>
      once(() => review(...decision));
  const another = () =>
    ask({
      title: "Which landmark is it?",
      verb: "Add it",
      content: picker({}),
      submit: (answers) => review("reference", picked(answers).id),
    });
  return html`
    <div class="card suspect">
      <div class="whole">${picture(`v1/inbox/${id}/thumbnail`, "The visitor's photo")}</div>
      <div class="stack">
        <p>${agrees ? badge("They agree", "good") : badge("They differ", "warn")}</p>
        <dl class="fields" aria-live="polite">
          <dt>Visitor</dt>
          <dd dir="auto">${visitor ? labelOf(name) : "Only that the answer was wrong"}</dd>
          <dt>Model</dt>
          <dd dir="auto">
            ${labelOf(model.landmark)}, ${percent(model.confidence)}
            sure${!model.named && ", so it said “unknown”"}
          </dd>
          <dt>Waits until</dt>
          <dd>${moment(expires_at)}</dd>
        </dl>
        <div class="actions">
          ${landmark && shortcut("A", `Add to ${name}`, decide("reference", landmark), "primary")}
          ${shortcut("L", "Add to another…", another)}
          ${visitor && !scope.get() && shortcut("C", "Use as a check", decide("check", landmark ?? NO_LANDMARK.id))}
          ${!scope.get() && shortcut("N", "No landmark", decide("negative"))}
          ${shortcut("X", "Reject", decide("reject"), "danger")} ${shortcut("S", "Skip", skip)}
        </div>
        <${Samples} landmark=${landmark ?? model.landmark_id} />
      </div>
    </div>
  `;
}

export function Inbox() {
  const [skipped, setSkipped] = useState(/** @type {string[]} */ ([]));
  const [shown, decided] = [useRef(""), useRef("")];
  /** @type {Fetched<Page<Api["InboxItem"]>>} */
  const { data, error } = useGet(`v1/inbox?limit=${Math.min(PAGE_SIZE + skipped.length, 1000)}`);
  if (!data) return pending(error);
  const due = data.items.filter(({ id }) => !skipped.includes(id));
  // One that arrives meanwhile must not take the place of the one that is being judged, unless an
  // undo has brought it back.
  const [back, same] = [decided, shown].map((it) => due.find(({ id }) => id === it.current));
  const item = back ?? same ?? due[0] ?? data.items[0];
  shown.current = item?.id;
  const skip = () => setSkipped(skipped.includes(item.id) ? [item.id] : [...skipped, item.id]);
  function onDecision() {
    decided.current = item.id;
  }
  return html`
    ${heading("Inbox", `${counted(data.total, "photo")} from visitors to review`)}
    ${
      item
        ? html`
            <${Item} item=${item} skip=${skip} onDecision=${onDecision} />
          `
        : empty(
            "inbox",
            "Nothing waits",
            "Photos that visitors send with their feedback appear here.",
          )
    }
    <${TrainingNotice} />
  `;
}
