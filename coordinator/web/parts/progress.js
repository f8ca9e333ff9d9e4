// A job on its way, and the files that failed in it.

import { follow, get, post } from "../api.js";
import { el, fill } from "./dom.js";
import { toast } from "./feedback.js";
import { capitalised, counted } from "./words.js";

const DOING = { ingest: "Adding photos", train: "Training", audit: "Auditing" };

/** Without a total, the bar only shows that something is happening. */
export const progressBar = (title, detail, done, total) =>
  el(
    "div.progress",
    el("p", el("strong", title), el("span.muted", detail)),
    el("progress", { "aria-label": title, max: total || null, value: total ? done : null }),
  );

export function jobProgress(job) {
  const stages = Object.entries(job.stages);
  const sum = (part) => stages.reduce((total, [, stage]) => total + stage[part], 0);
  const [name] = stages.find(([, stage]) => stage.done < stage.total) ?? [];
  const detail = name ? `${name}, ${sum("done")} of ${sum("total")} steps` : job.summary;
  return progressBar(DOING[job.kind] ?? capitalised(job.kind), detail, sum("done"), sum("total"));
}

/** Show a job's progress in `place` until it ends. One that ends with no result is an error. */
export async function watch(job, place, signal) {
  try {
    job = await follow(job, signal, (seen) => fill(place, jobProgress(seen)));
  } finally {
    fill(place);
  }
  if (!job.result) throw new Error(job.error ?? `the job was ${job.state}`);
  return job.result;
}

export async function runningJob(kind, signal) {
  const { items } = await get("v1/jobs?limit=20", signal);
  return items.find((job) => job.kind === kind && !job.ended_at);
}

/** Train as the published model was trained, or take up a training that is under way. */
export async function train(place, signal, job = null) {
  if (!job) {
    const { items } = await get("v1/models", signal);
    const { method, seed } = items.find((model) => model.published)?.recipe ?? {};
    job = await post("v1/models", { method, seed }, signal);
  }
  const report = await watch(job, place, signal);
  if (report.published) toast(`Published a model of ${counted(report.landmarks, "landmark")}.`);
  else if (report.held_back) toast("The new model did worse on the check set, and waits.", "bad");
  else toast("The new model is ready to publish.");
}

export const failedFiles = (failures, open = false) =>
  failures.length > 0 &&
  el(
    "details.failures",
    { open },
    el("summary", `${counted(failures.length, "file")} failed`),
    el(
      "ul",
      failures.map(({ photo, error }) => el("li", el("strong", photo), el("span", error))),
    ),
  );
