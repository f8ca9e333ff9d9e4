// Before an upload: which landmark each photo belongs to, and its credit.

import { html, useState } from "../core/view.js";
import { counted, labelOf } from "../core/words.js";
import { checkbox, choice, chooser, field } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { change } from "./changes.js";
import { folderAt, grouped, guessDepth, PHOTO_CHOOSER, sortOut, takeoutDepth } from "./files.js";
import { picked, picker } from "./picker.js";
import { filedUnder, upload } from "./uploads.js";

const naturally = new Intl.Collator(undefined, { numeric: true }).compare;

/** By name, and loose photos first. @param {Dropped[]} photos @param {number} depth */
const foldersAt = (photos, depth) =>
  [...grouped(photos, (it) => folderAt(it, depth))].sort(([a], [b]) => naturally(a, b));

/** @param {{ photos: Dropped[] }} props */
function Folders({ photos }) {
  const [depth, setDepth] = useState(guessDepth(photos));
  /** @type {Record<string, string>} */
  const levels = {};
  for (let level = 0; photos.some((photo) => folderAt(photo, level)); level++) {
    const names = foldersAt(photos, level).flatMap(([name]) => name || []);
    levels[level] = `${names.slice(0, 3).join(", ")}${names.length > 3 ? "…" : ""}`;
  }
  const onChange = (/** @type {Typed} */ event) => setDepth(Number(event.currentTarget.value));
  const folders = foldersAt(photos, depth);
  const loose = folders.find(([name]) => !name)?.[1].length;
  const rows = folders.map(
    ([name, held], index) =>
      name &&
      field(`${name} · ${counted(held.length, "photo")}`, { name: index, defaultValue: name }),
  );
  return [
    levels[1] && choice("The landmarks are", levels, { name: "depth", value: depth, onChange }),
    levels[0] &&
      html`
        <div class="stack scrolling" key=${depth}>${rows}</div>
        <p class="muted">
          Each folder goes under the name in its box. Empty a box to leave it out.
          ${photos.some(takeoutDepth) && "A Takeout's folders that are no albums go in only if you rename them."}
        </p>
      `,
    loose &&
      picker({
        label: `Landmark of the ${counted(loose, "loose photo")}`,
        allowsNew: true,
        allowsNone: true,
      }),
  ];
}

/**
 * @param {Dropped[]} photos
 * @param {Record<string, string>} answers
 * @returns {Promise<import("./uploads.js").Parcel[]>}
 */
async function parcelsOf(photos, answers) {
  const depth = Number(answers.depth ?? 0);
  const chosen = photos.some((it) => !folderAt(it, depth)) && picked(answers);
  // By its name alone, a new landmark could be taken for one that was once called that.
  const loose =
    chosen && !chosen.id ? await change("POST", "v1/landmarks", { body: chosen }) : chosen;
  /** @type {import("./files.js").Photo[]} */
  const asGuessed = [];
  /** A Takeout's path stays whole, so that the server can tell its albums. @param {Dropped} entry */
  const shortened = (entry) =>
    takeoutDepth(entry) === depth
      ? entry
      : { ...entry, path: entry.path.split("/").slice(depth).join("/") };
  const corrected = foldersAt(photos, depth).flatMap(([name, held], index) => {
    if (!name) return { fields: filedUnder(loose), photos: held };
    const landmark = answers[index].trim();
    if (landmark !== name) return landmark ? { fields: { landmark }, photos: held } : [];
    // Their paths say it, so many folders can share a request.
    for (const photo of /** @type {import("./files.js").Photo[]} */ (held)) {
      asGuessed.push({ ...shortened(photo), companions: photo.companions?.map(shortened) });
    }
    return [];
  });
  return [{ fields: {}, photos: asGuessed }, ...corrected];
}

const creditFields = () => [
  html`
    <div class="pair">
      ${field("Author", { name: "author" })}${field("Licence", { name: "licence" })}
    </div>
  `,
  checkbox("Apps may show these photos", { name: "showable", value: "true" }),
];

/** @param {Dropped[]} dropped @param {{ into?: Choice, asChecks?: boolean }} options */
export function addPhotos(dropped, { into, asChecks } = {}) {
  const { photos, skipped } = sortOut(dropped);
  const where = into ? ` to ${labelOf(into.name)}` : asChecks ? " to the check set" : "";
  ask({
    title: `Add ${counted(photos.length, "photo")}${where}`,
    verb: "Add",
    content: [
      !into &&
        html`
          <${Folders} photos=${photos} />
        `,
      skipped &&
        html`
          <p class="banner warn">${skipped}</p>
        `,
      !asChecks && creditFields(),
    ],
    async submit({ author, licence, showable, ...answers }) {
      const parcels = into
        ? [{ fields: filedUnder(into), photos }]
        : await parcelsOf(photos, answers);
      for (const { fields } of parcels) Object.assign(fields, { author, licence, showable });
      upload(parcels, asChecks ? "v1/checks" : undefined);
    },
  });
}

/** @param {(files: Dropped[]) => unknown} add */
export const adders = (add, look = "primary") => [
  chooser([icon("folder"), "Add a folder"], { webkitdirectory: true }, add, "on-desktops"),
  chooser([icon("photo"), "Add photos"], PHOTO_CHOOSER, add, look),
];
