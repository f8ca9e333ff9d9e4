// Labelling a pile, group by group.

import { html, useState } from "../core/view.js";
import { counted, fileName, joined, NO_LANDMARK, percent } from "../core/words.js";
import { button, heading } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { useDrops } from "../parts/dropping.js";
import { PAGE_SIZE } from "../parts/lists.js";
import { empty, failedFiles, toast } from "../parts/notices.js";
import { picture } from "../parts/pictures.js";
import { shortcut } from "../parts/shortcuts.js";
import { adders } from "./adding.js";
import { sortOut } from "./files.js";
import { TrainingNotice } from "./jobs.js";
import { picked, picker } from "./picker.js";
import { groups, labelPile } from "./pile.js";
import { Samples } from "./samples.js";
import { filedUnder, upload } from "./uploads.js";

const HOW = "They are grouped by place, and you name each group. Nothing is added until then.";
const BASES = { model: "by the published model", position: "by where they were taken" };

/** @param {Dropped[]} dropped */
async function label(dropped) {
  const { photos, skipped } = sortOut(dropped);
  const failures = await labelPile(photos);
  const content = [
    html`
      <p>${skipped}</p>
    `,
    failedFiles(failures, true),
  ];
  if (skipped || failures.length) ask({ title: "Some files were left out", content });
}

/** @param {{ group: import("./pile.js").Group }} props */
function Group({ group }) {
  const { photos, proposal, isOnePlace } = group;
  const [ticked, setTicked] = useState(isOnePlace ? photos : []);
  const [shown, setShown] = useState(PAGE_SIZE);
  const others = () => groups.get().filter((each) => each !== group);

  /** What is not ticked stays in the pile. @param {Choice} landmark */
  function add(landmark) {
    const left = photos.filter((photo) => !ticked.includes(photo));
    groups.set([...others(), ...(left.length ? [{ photos: left, isOnePlace: false }] : [])]);
    upload([{ fields: filedUnder(landmark), photos: ticked }]);
  }
  const name = () =>
    ask({
      title: `Add ${counted(ticked.length, "photo")}`,
      verb: "Add",
      content: picker({ allowsNew: true }),
      submit: (answers) => add(picked(answers)),
    });
  function discard() {
    groups.set(others());
    const work = () => groups.set([group, ...others()]);
    toast(`Left out ${counted(photos.length, "photo")}`, { label: "Undo", work });
  }

  /** @param {Dropped} photo */
  function tile(photo) {
    const isTicked = ticked.includes(photo);
    const onChange = () =>
      setTicked(isTicked ? ticked.filter((each) => each !== photo) : [...ticked, photo]);
    return html`
      <li class="selectable">
        <label class="card tile">
          ${picture(photo.file)}
          <span class="muted clipped">${fileName(photo.path)}</span>
          <span class="tick">
            <input type="checkbox" checked=${isTicked} onChange=${onChange} />
          </span>
        </label>
      </li>
    `;
  }

  const proposed = proposal && { id: `${proposal.landmark_id}`, name: `${proposal.landmark}` };
  const title = proposed?.name ?? (isOnePlace ? "One place, with no name yet" : "Single photos");
  const basis = proposal?.basis && `${percent(proposal.confidence)} sure, ${BASES[proposal.basis]}`;
  const adding = ticked.length > 0 && [
    proposed && shortcut("A", `Add to ${proposed.name}`, () => add(proposed), "primary"),
    shortcut("L", "Choose or name…", name, proposed ? "" : "primary"),
    shortcut("N", "No landmark", () => add(NO_LANDMARK)),
  ];
  return html`
    <div class="card side">
      <h2 dir="auto" aria-live="polite">${title}</h2>
      <p class="muted">${joined(`${ticked.length} of ${photos.length} ticked`, basis)}</p>
      <${Samples} landmark=${proposed?.id} />
      <div class="actions">
        ${adding} ${shortcut("S", "Later", () => groups.set([...others(), group]))}
        ${shortcut("X", "Leave all out", discard, "danger")}
      </div>
    </div>
    <ul class="tiles">
      ${photos.slice(0, shown).map(tile)}
    </ul>
    ${photos.length > shown && button("Show more", () => setShown(shown + PAGE_SIZE), "centred")}
  `;
}

export function Label() {
  const waiting = groups.use();
  useDrops(label);
  if (waiting.length) {
    const summary = `${counted(waiting.length, "group")} to go. Keep this tab open until then.`;
    return [
      heading("Label a pile", summary),
      html`
        <${Group} key=${waiting[0]} group=${waiting[0]} />
      `,
    ];
  }
  const invitation = empty("folder", "Drop unsorted photos here", HOW, adders(label));
  return html`
    ${heading("Label a pile")}
    <${TrainingNotice} />
    <div class="dropzone">${invitation}</div>
  `;
}
