// Sending photos. An upload goes on through outages and on any screen, as only this page has them.

import { formOf, persistently, post, resultOf } from "../core/api.js";
import { html, shared } from "../core/view.js";
import { counted, sentence } from "../core/words.js";
import { ask } from "../parts/dialog.js";
import { failedFiles, toast } from "../parts/notices.js";
import { batchesOf, withSidecars } from "./files.js";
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
export async function uploading(total, work) {
  const upload = { sent: 0, total, stop: new AbortController() };
  uploads.set([...uploads.get(), upload]);
  try {
    return await work(upload, (count) => {
      upload.sent += count;
      uploads.set([...uploads.get()]);
    });
  } finally {
    await look(true);
    uploads.set(uploads.get().filter((each) => each !== upload));
  }
}

/** @param {Parcel[]} parcels @param {string} path For the check set, the reply is the report. */
export async function upload(parcels, path = "v1/photos") {
  const batches = parcels.flatMap(({ fields, photos }) =>
    batchesOf(photos).map((batch) => ({ fields, photos: batch })),
  );
  const total = parcels.reduce((sum, { photos }) => sum + photos.length, 0);
  const outcomes = await uploading(total, async ({ stop }, onSent) => {
    const options = { signal: stop.signal, patience: 300_000 };
    const started = [];
    for (const batch of batches) {
      const form = formOf(batch.fields, withSidecars(batch.photos));
      const reply = persistently(() => post(path, form, options));
      started.push(
        reply
          .then((it) => (it.state ? resultOf(it) : it))
          .catch((error) => failed(batch, error))
          .then((report) => ({ batch, report })),
      );
      await reply.catch(() => {});
      onSent(batch.photos.length);
      look();
    }
    return Promise.all(started);
  });
  tell(outcomes, path);
}

/** @param {Parcel} batch @param {Error} cause */
function failed({ photos }, { name, message }) {
  const error = name === "AbortError" ? "the upload was stopped" : message;
  return { failures: photos.map(({ path }) => ({ photo: path, error })) };
}

/**
 * @param {{ batch: Parcel, report: Partial<Api["IngestReport"]> }[]} outcomes
 * @param {string} path
 */
function tell(outcomes, path) {
  const reports = outcomes.map(({ report }) => report);
  /** @param {"added" | "already_in" | "updated"} count */
  const sum = (count) => reports.reduce((total, report) => total + (report[count] ?? 0), 0);
  const known = sum("already_in") + sum("updated");
  const title = `Added ${counted(sum("added"), "photo")}${known ? `; ${known} already in` : ""}`;
  const failures = reports.flatMap((report) => report.failures ?? []);
  const notes = reports.flatMap((report) => Object.entries(report.respected ?? {}));
  if (!notes.length && !failures.length) return toast(title);
  const overruled = outcomes
    .filter(({ report }) => /removed|moved/.test(Object.keys(report.respected ?? {}).join()))
    .map(({ batch }) => ({ ...batch, fields: { ...batch.fields, restore: true } }));
  ask({
    title,
    content: [
      notes.map(
        ([what, count]) => html`
          <p>${sentence(`${counted(count, "file")} ${what}`)}</p>
        `,
      ),
      failedFiles(failures, true),
    ],
    verb: "Add them anyway",
    submit: overruled.length ? () => void upload(overruled, path) : undefined,
  });
}
