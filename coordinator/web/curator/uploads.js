// Sending photos. An upload goes on through outages and on any screen, as only this page has them.

import { formOf, insist, resultOf } from "../core/api.js";
import { html, shared } from "../core/view.js";
import { capitalised, counted, sentence } from "../core/words.js";
import { button } from "../parts/controls.js";
import { ask, closeDialog } from "../parts/dialog.js";
import { failedFiles } from "../parts/notices.js";
import { toast } from "../parts/toasts.js";
import { announce } from "./changes.js";
import { batchesOf, withCompanions } from "./files.js";
import { look } from "./pulse.js";

/** @typedef {{ fields: Attributes, photos: import("./files.js").Photo[] }} Parcel */
/** @typedef {{ sent: number, total: number, stop: AbortController }} Upload */

export const uploads = shared(/** @type {Upload[]} */ ([]));

addEventListener("beforeunload", (event) => uploads.get().length && event.preventDefault());

/**
 * The fields that file photos under a landmark, whatever it is called by then.
 * @param {Choice} choice
 */
export const filedUnder = ({ id, name }) => ({
  landmark: name,
  landmark_id: id === name ? null : id,
});

/**
 * Show an upload for as long as `work` runs.
 * @template T
 * @param {number} total
 * @param {(upload: Upload, onSent: (count: number) => void) => Promise<T>} work
 */
async function uploading(total, work) {
  const upload = { sent: 0, total, stop: new AbortController() };
  uploads.set([...uploads.get(), upload]);
  try {
    return await work(upload, (count) => {
      upload.sent += count;
      uploads.set([...uploads.get()]);
    });
  } finally {
    await look();
    uploads.set(uploads.get().filter((each) => each !== upload));
  }
}

/**
 * Gives how many were added.
 * @param {Parcel[]} parcels
 * @param {string} path For the check set and the pile, the reply is the report.
 * @param {string} skipped What to say of the files that were not sent.
 * @returns {Promise<number>}
 */
export async function upload(parcels, path = "v1/photos", skipped = "") {
  const batches = parcels.flatMap(({ fields, photos }) =>
    batchesOf(photos).map((batch) => ({ fields, photos: batch })),
  );
  const total = parcels.reduce((sum, { photos }) => sum + photos.length, 0);
  const outcomes = await uploading(total, async ({ stop }, onSent) => {
    const options = { signal: stop.signal, patience: 300_000 };
    const started = [];
    for (const batch of batches) {
      const body = formOf(batch.fields, withCompanions(batch.photos));
      const reply = insist("POST", path, { ...options, body });
      started.push(
        reply
          .then(async ({ reply: it }) => (it.state ? { ...(await resultOf(it)), job: it.id } : it))
          .catch((error) => failed(batch, error))
          .then((report) => ({ batch, report })),
      );
      await reply.catch(() => {});
      onSent(batch.photos.length);
      look();
    }
    return Promise.all(started);
  });
  return tell(outcomes, path, skipped);
}

/** @param {Parcel} batch @param {Error} cause */
function failed({ photos }, { name, message }) {
  const error = name === "AbortError" ? "it was stopped" : message;
  return { failures: photos.map(({ path }) => ({ photo: path, error })) };
}

/**
 * @param {{ batch: Parcel, report: Partial<Api["IngestReport"] & { job: string }> }[]} outcomes
 * @param {string} path
 * @param {string} skipped
 */
function tell(outcomes, path, skipped) {
  const reports = outcomes.map(({ report }) => report);
  /** @param {"added" | "already_in" | "updated"} count */
  const sum = (count) => reports.reduce((total, report) => total + (report[count] ?? 0), 0);
  const [added, known] = [sum("added"), sum("already_in") + sum("updated")];
  const where = path === "v1/pile" ? " to the pile" : "";
  const title = `Added ${counted(added, "photo")}${where}${known ? `; ${known} already in` : ""}`;
  const failures = reports.flatMap((report) => report.failures ?? []);
  const notes = reports
    .flatMap((report) => Object.entries(report.respected ?? {}))
    .map(([what, count]) => sentence(`${counted(count, "file")} ${what}`));
  const remarks = new Set(reports.flatMap((report) => report.notes ?? []));
  const paragraphs = [...notes, ...remarks, skipped].filter(Boolean).map(
    (text) => html`
      <p>${text}</p>
    `,
  );
  const job = reports.length === 1 && added && !known && reports[0].job;
  if (paragraphs.length || failures.length) {
    ask({ title, content: [paragraphs, overruling(outcomes, path), failedFiles(failures, true)] });
  } else if (job) announce(job);
  else toast(title);
  return added;
}

/**
 * A button that lets these files undo what a curator did to their photos, and says which that is.
 * @param {{ batch: Parcel, report: Partial<Api["IngestReport"]> }[]} outcomes
 * @param {string} path
 */
function overruling(outcomes, path) {
  /** @param {RegExp} deed */
  const respecting = (deed) =>
    outcomes.filter(({ report }) =>
      Object.keys(report.respected ?? {}).some((it) => deed.test(it)),
    );
  const effects = [
    respecting(/ removed$/).length && "bring back what was removed",
    respecting(/ moved$/).length && "move back what was moved",
  ].filter(Boolean);
  function overrule() {
    closeDialog();
    const batches = respecting(/ (re)?moved$/).map(({ batch }) => batch);
    upload(
      batches.map((it) => ({ ...it, fields: { ...it.fields, restore: true } })),
      path,
    );
  }
  return effects.length > 0 && button(capitalised(effects.join(", and ")), overrule);
}
