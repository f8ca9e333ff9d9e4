// Labelling the pile, group by group. The server keeps the pile, its ticks and its order.

import { withQuery } from "../core/api.js";
import { useGet } from "../core/data.js";
import { route } from "../core/route.js";
import { scope } from "../core/session.js";
import { html, useRef, useState } from "../core/view.js";
import { counted, fileName, joined, moment, NO_LANDMARK, percent } from "../core/words.js";
import { button, heading, useOnce } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { useDrops } from "../parts/dropping.js";
import { filter, PAGE_SIZE } from "../parts/lists.js";
import { empty, pending } from "../parts/notices.js";
import { thumbnail } from "../parts/pictures.js";
import { shortcut } from "../parts/shortcuts.js";
import { reporting } from "../parts/toasts.js";
import { adders } from "./adding.js";
import { change, undoably } from "./changes.js";
import { sortOut } from "./files.js";
import { isRunning, start, TrainingNotice } from "./jobs.js";
import { picked, picker } from "./picker.js";
import { overview } from "./pulse.js";
import { evidence, Samples } from "./samples.js";
import { rangeOf } from "./selection.js";
import { upload, uploads } from "./uploads.js";

const HOW = "They are grouped by place, and you name each group. Nothing is added until then.";
const BASES = { model: "by the published model", position: "by where they were taken" };
const ORDERS = { position: "Position, then time", taken: "Time taken", name: "File name" };

const groupPile = () => start("v1/pile:group");

/** @param {Dropped[]} dropped */
async function addToPile(dropped) {
  const { photos, skipped } = sortOut(dropped);
  if (await upload([{ fields: {}, photos }], "v1/pile", skipped)) await groupPile();
}

/** The server's ticks, and over them those that are on their way to it. @param {string[]} saved */
function useTicks(saved) {
  const [unsaved, setUnsaved] = useState(/** @type {Api["Ticks"][]} */ ([]));
  const queue = useRef(Promise.resolve());
  const ticked = new Set(saved);
  for (const body of unsaved)
    for (const id of body.photos) ticked[body.ticked ? "add" : "delete"](id);
  /** @param {string[]} photos @param {boolean} isOn */
  function tick(photos, isOn) {
    const body = { photos, ticked: isOn };
    setUnsaved((all) => [...all, body]);
    queue.current = queue.current
      .then(() => reporting(() => change("POST", "v1/pile:tick", { body })))
      .then(() => setUnsaved((all) => all.filter((each) => each !== body)));
  }
  return { ticked, tick };
}

/** @param {{ group: Api["GroupView"], isLast: boolean }} props */
function Group({ group: { photos, is_one_place, landmark, landmark_id, ...group }, isLast }) {
  const [{ ticked, tick }, [once]] = [useTicks(group.ticked), useOnce()];
  const [[shown, setShown], anchor] = [useState(PAGE_SIZE), useRef("")];
  const ids = photos.map(({ id }) => id);
  const chosen = ids.filter((id) => ticked.has(id));

  /** What is not ticked stays in the pile. @param {Choice} choice */
  const file = ({ id, name }) =>
    undoably("POST", "v1/pile:file", {
      body: { photos: chosen, ...(id ? { landmark: id } : { new_landmark: name }) },
    });
  const name = () =>
    ask({
      title: `Add ${counted(chosen.length, "photo")}`,
      verb: "Add",
      content: [evidence(chosen.map((id) => ({ id }))), picker({ allowsNew: true })],
      submit: (answers) => file(picked(answers)),
    });
  const postpone = () => change("POST", "v1/pile:postpone", { body: { photos: ids } });
  const discard = () => undoably("POST", "v1/pile:discard", { body: { photos: ids } });
  /** One at a time. @param {Work} work */
  const deciding = (work) => () => once(work);

  /** @param {Api["PiledPhoto"]} photo */
  function tile({ id, photo, taken_at }) {
    /** @param {MouseEvent} event */
    const onClick = (event) => tick(rangeOf(ids, anchor, id, event), !ticked.has(id));
    return html`
      <li key=${id} class="selectable">
        <button class="card tile" tabindex="-1" onClick=${onClick}>
          ${thumbnail(id)}
          <span class="muted clipped">${fileName(photo)}</span>
          <span class="muted clipped">${taken_at && moment(taken_at)}</span>
        </button>
        <label class="tick">
          <input
            type="checkbox"
            aria-label="Select ${fileName(photo)}"
            checked=${ticked.has(id)}
            onClick=${onClick}
          />
        </label>
      </li>
    `;
  }

  const title = landmark ?? (is_one_place ? "One place, with no name yet" : "Single photos");
  const basis = group.basis && `${percent(group.confidence)} sure, ${BASES[group.basis]}`;
  const accept = deciding(() => file({ id: `${landmark_id}`, name: title }));
  const adding = chosen.length > 0 && [
    landmark && shortcut("A", `Add to ${landmark}`, accept, "primary"),
    shortcut("L", "Choose or name…", name, landmark ? "" : "primary"),
    !scope.get() &&
      shortcut(
        "N",
        "No landmark",
        deciding(() => file(NO_LANDMARK)),
      ),
  ];
  return html`
    <div class="card side">
      <h2 dir="auto" aria-live="polite">${title}</h2>
      <p class="muted">${joined(`${chosen.length} of ${photos.length} ticked`, basis)}</p>
      <${Samples} landmark=${landmark_id} />
      <div class="actions">
        ${adding}${!isLast && shortcut("S", "Later", deciding(postpone))}
        ${shortcut("X", "Leave all out", deciding(discard), "danger")}
      </div>
    </div>
    <div class="toolbar">
      ${filter("Sort by", "sort", ORDERS)}
      ${button("Select all", () => tick(ids, true))}${button("Select none", () => tick(ids, false))}
    </div>
    <ul class="tiles">
      ${photos.slice(0, shown).map(tile)}
    </ul>
    ${photos.length > shown && button("Show more", () => setShown(shown + PAGE_SIZE), "centred")}
  `;
}

export function Label() {
  /** @type {Fetched<Api["PileView"]>} */
  const { data, error } = useGet(withQuery("v1/pile", { sort: route.use().query.sort }));
  overview.use();
  const isArriving = uploads.use().length > 0 || isRunning("label");
  useDrops(addToPile);
  if (!data) return pending(error);
  const { first, groups, ungrouped } = data;
  const waiting =
    ungrouped > 0 &&
    !isArriving &&
    html`
      <div class="banner beside">
        <p>The pile has ${counted(ungrouped, "photo")} in no group yet.</p>
        ${button("Group them", groupPile)}
      </div>
    `;
  if (first) {
    return html`
      ${heading("Label a pile", `${counted(groups, "group")} to go`, adders(addToPile, ""))}${waiting}
      <${Group} key=${first.id} group=${first} isLast=${groups === 1} />
    `;
  }
  return html`
    ${heading("Label a pile")}${waiting}
    <${TrainingNotice} />
    <div class="dropzone">
      ${empty("folder", "Drop unsorted photos here", HOW, adders(addToPile))}
    </div>
  `;
}
