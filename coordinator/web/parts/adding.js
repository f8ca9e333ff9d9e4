// Adding reference photos: which landmark each belongs to, a last look, and the upload.

import { formOf, post } from "../api.js";
import { checkbox, field, landmarkField } from "./controls.js";
import { ask } from "./dialog.js";
import { el, fill } from "./dom.js";
import { reporting, toast } from "./feedback.js";
import { failedFiles, progressBar, watch } from "./progress.js";
import { counted, labelOf } from "./words.js";

const BATCH_FILES = 200;
const BATCH_BYTES = 48 * 2 ** 20;
const PHOTO_NAME = /\.(avif|hei[cf]|hif|jfif|jpe?g?|mpo|png|tiff?|webp)$/i;

const isHidden = (path) => /(^|\/)(\.|__MACOSX\/)/.test(path);
const isPhoto = ({ path }) => PHOTO_NAME.test(path) && !isHidden(path);
// The server knows a photo by its content, so it is left to judge a file of no known type.
const mayBePhoto = (entry) => isPhoto(entry) || !(entry.file.type || isHidden(entry.path));
const folderOf = (path) => (path.includes("/") ? path.split("/")[0] : null);

/** A lone folder that holds mostly folders is a collection. Any other folder is a landmark. */
function byLandmark(files) {
  const photos = files.filter(isPhoto);
  const nested = photos.filter(({ path }) => path.split("/").length > 2);
  const isCollection =
    new Set(files.map(({ path }) => folderOf(path))).size === 1 &&
    nested.length > photos.length / 2;
  const inner = (path) => (isCollection ? path.slice(path.indexOf("/") + 1) : path);
  return files
    .filter(mayBePhoto)
    .map(({ path, file }) => ({ path: inner(path), file }))
    .filter((entry) => folderOf(entry.path) || isPhoto(entry));
}

function batchesOf(files) {
  const batches = [];
  let bytes = Infinity;
  for (const entry of files) {
    bytes += entry.file.size;
    if (bytes > BATCH_BYTES || batches.at(-1).length === BATCH_FILES) {
      batches.push([]);
      bytes = entry.file.size;
    }
    batches.at(-1).push(entry);
  }
  return batches;
}

/** The upload goes on if the view is left, as only this page has the files. */
async function upload(groups, details, place) {
  const total = groups.reduce((sum, group) => sum + group.files.length, 0);
  const outcome = { added: 0, known: 0, respected: [], failures: [] };
  const jobs = [];
  let sent = 0;
  for (const { landmark, files } of groups) {
    for (const batch of batchesOf(files)) {
      fill(place, progressBar("Uploading", `${sent} of ${counted(total, "file")}`, sent, total));
      const form = formOf({ ...details, landmark });
      batch.forEach(({ path, file }) => form.append("photos", file, path));
      await post("v1/photos", form).then(
        (job) => jobs.push(job),
        ({ message }) =>
          outcome.failures.push(...batch.map(({ path }) => ({ photo: path, error: message }))),
      );
      sent += batch.length;
    }
  }
  for (const job of jobs) {
    const report = await watch(job, place);
    outcome.added += report.added;
    outcome.known += report.already_in + report.updated;
    outcome.respected.push(...Object.entries(report.respected));
    outcome.failures.push(...report.failures);
  }
  fill(place);
  return outcome;
}

function tell({ added, known, respected, failures }) {
  const title = `Added ${counted(added, "photo")}${known ? `; ${known} already in` : ""}`;
  const notes = respected.map(([what, count]) => el("p", `${counted(count, "file")} ${what}`));
  if (notes.length || failures.length)
    ask({ title, content: [notes, failedFiles(failures, true)] });
  else toast(`${title}.`);
}

function tally(files) {
  const counts = new Map();
  for (const name of files.filter(isPhoto).map(({ path }) => folderOf(path))) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const row = ([name, count]) => el("li", labelOf(name), el("span.muted", counted(count, "photo")));
  return counts.size > 0 && el("ul.tally", [...counts].sort().map(row));
}

/** With `into`, every photo goes to that landmark. `known` are the landmarks to suggest. */
export function addPhotos(dropped, { into, known = [], place, refresh }) {
  const files = byLandmark(dropped);
  const loose = files.filter(({ path }) => into || !folderOf(path));
  const filed = files.filter(({ path }) => !into && folderOf(path));
  const count = files.filter(isPhoto).length;
  if (!count) throw new Error("There are no photos in that.");

  async function send({ landmark = into?.own_id ?? into?.name, ...details }) {
    const staying = new AbortController();
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal: staying.signal });
    const groups = [{ files: filed }, { files: loose, landmark }];
    tell(await upload(groups, details, place).finally(() => staying.abort()));
    refresh();
  }

  ask({
    title: `Add ${counted(count, "photo")}${into ? ` to ${labelOf(into.name)}` : ""}`,
    verb: "Add",
    content: [
      tally(filed),
      !into &&
        loose.length > 0 && [
          el(
            "p.muted",
            `Which landmark is in the ${counted(loose.length, "loose photo")}? A new name adds one.`,
          ),
          landmarkField(known),
        ],
      el("div.pair", field("Author", { name: "author" }), field("Licence", { name: "licence" })),
      checkbox("Apps may show these photos", { name: "showable", value: "true" }),
    ],
    submit: (fields) => void reporting(() => send(fields)),
  });
}
