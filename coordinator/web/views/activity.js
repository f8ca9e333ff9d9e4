// Recent jobs, with their progress and failed files.

import { follow, get, post } from "../api.js";
import { badge, button, heading } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { el, fill } from "../parts/dom.js";
import { empty, reporting, toast } from "../parts/feedback.js";
import { failedFiles, jobProgress } from "../parts/progress.js";
import { capitalised, counted, moment } from "../parts/words.js";

const SHOWN = 50;
const MOST_FOLLOWED = 4;
const KINDS = { ingest: "Add photos", recognize: "Recognise" };

function stateOf(job) {
  if (!job.ended_at) return badge("Running");
  if (job.failures.length) return badge("Some files failed", "warn");
  return badge(capitalised(job.state), { done: "good", failed: "bad" }[job.state]);
}

const undo = (job, refresh) =>
  ask({
    title: "Undo this upload?",
    verb: "Undo",
    danger: true,
    content: el(
      "p",
      "The photos and landmarks that it added go, and those that it changed are put back.",
    ),
    async submit() {
      const { withdrawn } = await post(`v1/jobs/${job.id}/undo`);
      toast(`Took back ${counted(withdrawn, "photo")}.`);
      refresh();
    },
  });

function row(job, progress, refresh) {
  const act = (label) =>
    button("", label, () => post(`v1/jobs/${job.id}/${label.toLowerCase()}`).then(refresh));
  const canRetry = job.ended_at && job.state !== "done" && !job.failures.length;
  return el(
    "li",
    el(
      "div",
      el("strong", KINDS[job.kind] ?? capitalised(job.kind)),
      " ",
      stateOf(job),
      el("p.muted", `${moment(job.created_at)} · ${job.summary}`),
      job.error && !job.failures.length && el("p.problem", capitalised(job.error)),
      failedFiles(job.failures),
      progress,
    ),
    !job.ended_at && act("Cancel"),
    canRetry && act("Retry"),
    job.kind === "ingest" &&
      job.ended_at &&
      !canRetry &&
      button("", "Undo", () => undo(job, refresh)),
  );
}

export async function activity({ signal, refresh }) {
  const { items: jobs, total } = await get(`v1/jobs?limit=${SHOWN}`, signal);
  if (!jobs.length) {
    return [
      heading("Activity"),
      empty("activity", "Nothing has run yet", "Uploads, trainings and audits appear here."),
    ];
  }
  const bars = new Map();
  for (const job of jobs.filter((each) => !each.ended_at).slice(-MOST_FOLLOWED)) {
    bars.set(job, el("div"));
    reporting(() =>
      follow(job, signal, (seen) => fill(bars.get(job), jobProgress(seen))).then(refresh),
    );
  }
  return [
    heading(
      "Activity",
      total > SHOWN ? `The latest ${SHOWN} of ${counted(total, "job")}` : counted(total, "job"),
    ),
    el(
      "ul.card.rows",
      jobs.map((job) => row(job, bars.get(job), refresh)),
    ),
  ];
}
