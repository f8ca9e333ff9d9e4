// Visitors' photos, one at a time and most useful first.

import { useGet } from "../core/data.js";
import { html, shared, useRef, useState } from "../core/view.js";
import { counted, labelOf, moment, percent } from "../core/words.js";
import { badge, heading } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { PAGE_SIZE } from "../parts/lists.js";
import { empty, loading, pending, reporting } from "../parts/notices.js";
import { picture } from "../parts/pictures.js";
import { shortcut } from "../parts/shortcuts.js";
import { change } from "./changes.js";
import { TrainingNotice } from "./jobs.js";
import { picked, picker } from "./picker.js";
import { Samples } from "./samples.js";

// A review deletes the visitor's photo from the inbox, so it is held back for a second thought.
const HELD_S = 10;

/** @typedef {{ id: string, what: string, send: Work, isSent?: boolean }} Review */
const held = shared(/** @type {Review[]} */ ([]));

/** @param {Review} review */
const release = (review) => held.set(held.get().filter((each) => each !== review));

/**
 * @param {string} id
 * @param {Api["Review"]["decision"]} decision
 * @param {string} what
 * @param {string | null} [landmark]
 */
function decide(id, decision, what, landmark) {
  /** @type {Review} */
  const review = { id, what, send: () => reporting(send) };
  async function send() {
    if (review.isSent || !held.get().includes(review)) return;
    review.isSent = true;
    held.set([...held.get()]);
    const body = { photos: [id], decision, landmark };
    const { failures } = await change("POST", "v1/inbox:review", { body }).finally(() =>
      release(review),
    );
    if (failures.length) throw new Error(`a photo stays in the inbox, as ${failures[0].error}`);
  }
  held.set([...held.get(), review]);
  setTimeout(review.send, HELD_S * 1000);
}

function sendAll() {
  for (const review of held.get()) review.send();
}
addEventListener("hashchange", sendAll);
addEventListener("beforeunload", (event) => {
  if (held.get().length) event.preventDefault();
  sendAll();
});

/** @param {{ item: Api["InboxItem"], skip: Work }} props */
function Item({ item: { id, model, visitor, agrees, expires_at }, skip }) {
  const [landmark, name] = [visitor?.landmark_id, visitor?.landmark];
  const another = () =>
    ask({
      title: "Which landmark is it?",
      verb: "Add it",
      content: picker({}),
      submit: (answers) =>
        decide(id, "reference", `Adding it to ${picked(answers).name}`, picked(answers).id),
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
          ${
            landmark &&
            shortcut(
              "A",
              `Add to ${name}`,
              () => decide(id, "reference", `Adding it to ${name}`, landmark),
              "primary",
            )
          }
          ${shortcut("L", "Add to another…", another)}
          ${
            visitor &&
            shortcut("C", "Use as a check", () => decide(id, "check", "Adding it to the check set"))
          }
          ${shortcut("N", "No landmark", () => decide(id, "negative", "Adding it as no landmark"))}
          ${shortcut("X", "Reject", () => decide(id, "reject", "Rejecting it"), "danger")}
          ${shortcut("S", "Skip", skip)}
        </div>
        <${Samples} landmark=${landmark ?? model.landmark_id} />
      </div>
    </div>
  `;
}

export function Inbox() {
  const [skipped, setSkipped] = useState(/** @type {string[]} */ ([]));
  const [reviews, shown] = [held.use(), useRef("")];
  /** @type {Reading<Page<Api["InboxItem"]>>} */
  const { data, error } = useGet(`v1/inbox?limit=${Math.min(PAGE_SIZE + skipped.length, 1000)}`);
  if (!data) return pending(error);
  const open = data.items.filter(({ id }) => reviews.every((review) => review.id !== id));
  const due = open.filter(({ id }) => !skipped.includes(id));
  // One that arrives meanwhile must not take the place of the one that is being judged.
  const item = due.find(({ id }) => id === shown.current) ?? due[0] ?? open[0];
  shown.current = item?.id;
  /** @param {Review} review */
  function takeBack(review) {
    shown.current = review.id;
    release(review);
  }
  const skip = () => setSkipped(skipped.includes(item.id) ? [item.id] : [...skipped, item.id]);
  const [waiting, last] = [
    data.total - (data.items.length - open.length),
    reviews.findLast((it) => !it.isSent),
  ];
  return html`
    ${heading("Inbox", `${counted(waiting, "photo")} from visitors to review`)}
    ${
      item
        ? html`
            <${Item} item=${item} skip=${skip} />
          `
        : waiting
          ? loading()
          : empty(
              "inbox",
              "Nothing waits",
              "Photos that visitors send with their feedback appear here.",
            )
    }
    <div role="status">
      ${
        last &&
        html`
          <div class="banner beside">
            <p>${last.what}, unless you undo that within ${HELD_S} seconds.</p>
            ${shortcut("U", "Undo", () => takeBack(last))}
          </div>
        `
      }
    </div>
    <${TrainingNotice} />
  `;
}
