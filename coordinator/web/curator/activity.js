// What has been done: jobs, and the changes that can still be undone.

import { useGet } from "../core/data.js";
import { route } from "../core/route.js";
import { scope } from "../core/session.js";
import { html } from "../core/view.js";
import { capitalised, counted, fileName, joined, moment, sentence } from "../core/words.js";
import { badge, button, heading } from "../parts/controls.js";
import { filter, rows, useList } from "../parts/lists.js";
import { empty, failedFiles, pending } from "../parts/notices.js";
import { change, undo, undoneInWords } from "./changes.js";
import { overview } from "./pulse.js";
import { evidence } from "./samples.js";

/** @type {Record<string, string>} */
const KINDS = {
  ingest: "Add photos",
  label: "Label",
  train: "Train",
  audit: "Audit",
  holdout: "Estimate",
  recognize: "Query",
};
const BUT_QUERIES = Object.keys(KINDS).filter((kind) => kind !== "recognize");

/** @param {Api["JobEntry"]} job */
function stateOf(job) {
  if (!job.ended_at) return badge("Running");
  if (job.undone) return badge("Undone");
  if (job.held_back) return badge("Held back", "warn");
  if (job.failures.length) return badge("Some files failed", "warn");
  return badge(capitalised(job.state), job.state === "done" ? "good" : job.error ? "bad" : "plain");
}

/** @param {Api["JobEntry"]} job */
function jobRow(job) {
  const act = (/** @type {string} */ verb) => () => change("POST", `v1/jobs/${job.id}/${verb}`);
  const canRetry = job.ended_at && job.state !== "done" && !job.failures.length;
  return html`
    <li key=${job.id}>
      <div>
        <strong>${KINDS[job.kind] ?? capitalised(job.kind)}</strong>
        ${stateOf(job)}
        <p dir="auto">${job.summary}</p>
        <p class="muted">${joined(moment(job.created_at), job.outcome && sentence(job.outcome))}</p>
        ${
          job.error &&
          !job.failures.length &&
          html`
            <p class="problem">${sentence(job.error)}</p>
          `
        }
        ${failedFiles(job.failures)}
      </div>
      ${!job.ended_at && button("Cancel", act("cancel"))}${canRetry && button("Retry", act("retry"))}
    </li>
  `;
}

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  const unit = ["bytes", "kB", "MB", "GB", "TB"][power];
  return `${Number((bytes / 1000 ** power).toPrecision(3))}\u00a0${unit}`;
}

function SpaceInUse() {
  /** @type {Fetched<Api["Space"]>} */
  const { data } = useGet("v1/space");
  if (!data)
    return html`
      <p class="muted">Measuring the space in use…</p>
    `;
  const shares = `photos ${size(data.photos)}, their features ${size(data.features)}, models ${size(data.models)}`;
  const left = data.free === null ? "" : ` Its disk has ${size(data.free)} free.`;
  return html`
    <p class="muted">
      The store holds
      <strong>${size(data.used)}</strong>
      : ${shares}.${left}
    </p>
  `;
}

export function Jobs() {
  /** @type {Fetched<Page<Api["JobEntry"]>>} */
  const { data, error } = useList("v1/jobs", { kind: route.use().query.kind ?? BUT_QUERIES });
  if (!data) return pending(error);
  return html`
    ${heading(
      "Activity",
      counted(data.total, "job"),
      filter("Show", "kind", { "": "All but queries", ...KINDS }),
    )}
    ${
      !scope.get() &&
      html`
        <${SpaceInUse} />
      `
    }
    ${rows(
      data,
      jobRow,
      empty("activity", "Nothing has run yet", "Uploads, trainings and audits appear here."),
    )}
  `;
}

/** @param {Api["ChangedPhoto"]} photo */
const pictured = ({ id, photo, thumbnail }) => ({
  id,
  caption: photo && fileName(photo),
  source: thumbnail,
});

export function Changes() {
  /** @type {Fetched<Page<Api["ChangeView"]>>} */
  const { data, error } = useList("v1/changes");
  const now = overview.use();
  if (!data || !now) return pending(error);
  /** @param {Api["ChangeView"]} made */
  const row = (made) => html`
    <li key=${made.id}>
      <div>
        <strong dir="auto">${capitalised(made.summary)}</strong>
        <p class="muted">${joined(moment(made.made_at), made.left_out && undoneInWords(made))}</p>
      </div>
      ${evidence(made.photos.map(pictured))}
      ${made.undoable ? button("Undo", () => undo(made.id)) : badge(made.undone ? "Undone" : "Final")}
    </li>
  `;
  return html`
    ${heading(
      "Changes",
      `These can be undone for ${counted(now.undo_days, "day")}, and a rejection for ten minutes.`,
    )}
    ${rows(data, row, empty("check", "Nothing to undo", "There are no recent changes."))}
  `;
}
