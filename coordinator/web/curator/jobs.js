// Work under way, which shows on every screen, and the notice that a training is due.

import { isCutOff, resultOf } from "../core/api.js";
import { html } from "../core/view.js";
import { capitalised, counted, joined, sentence } from "../core/words.js";
import { button } from "../parts/controls.js";
import { progressBar } from "../parts/notices.js";
import { reporting, toast } from "../parts/toasts.js";
import { change } from "./changes.js";
import { look, overview } from "./pulse.js";
import { uploads } from "./uploads.js";

const MOST_SHOWN = 3;
/** @type {Record<string, string>} */
const DOING = { ingest: "Adding photos", train: "Training", audit: "Auditing", label: "Labelling" };

/** @param {Api["JobView"]} job */
export function jobProgress({ kind, stages, summary }) {
  /** @param {"done" | "total"} part */
  const sum = (part) => Object.values(stages).reduce((total, stage) => total + stage[part], 0);
  const detail = joined(summary, sum("total") && `${sum("done")} of ${sum("total")} steps`);
  return progressBar(DOING[kind] ?? capitalised(kind), detail, sum("done"), sum("total"));
}

export function UnderWay() {
  const running = overview.use()?.running ?? [];
  const sending = uploads.use().filter(({ sent, total }) => sent < total);
  return [
    isCutOff.use() &&
      html`
        <p class="banner warn" role="alert">
          The server cannot be reached, so this may be out of date. Trying again…
        </p>
      `,
    running.length + sending.length > 0 &&
      html`
        <section class="banner stack" aria-label="Under way">
          ${sending.map(
            ({ sent, total, stop }) => html`
              <div class="beside">
                ${progressBar("Uploading", `${sent} of ${counted(total, "file")}`, sent, total)}
                ${button("Stop", () => stop.abort())}
              </div>
            `,
          )}
          ${running.slice(-MOST_SHOWN).map(jobProgress)}
        </section>
      `,
  ];
}

/** @param {string} kind */
export const isRunning = (kind) => overview.get()?.running.some((job) => job.kind === kind);

/** @param {string} path @param {object} [body] @param {(result: any) => unknown} [onResult] */
export async function start(path, body, onResult) {
  const job = await change("POST", path, { body, patience: 600_000 });
  reporting(async () => {
    const result = await resultOf(job).finally(() => look());
    onResult?.(result);
  });
}

/** Train as the published model was trained. @param {boolean} publish */
function train(publish) {
  const { method, seed } = overview.get()?.published?.recipe ?? {};
  return start(
    "v1/models",
    { method, seed, publish },
    (/** @type {Api["TrainReport"]} */ report) => {
      const review = { label: "Compare", work: () => location.assign(`#/models/${report.model}`) };
      const note = report.warning ? ` ${sentence(report.warning)}` : "";
      if (report.held_back) toast(`The new model did worse on the check set.${note}`, review, true);
      else if (report.is_same) toast(`Nothing has changed, so the published model stays.${note}`);
      else if (!report.published) toast(`The candidate is ready.${note}`, review);
      else
        toast(
          `Published a model of ${counted(report.landmarks, "landmark")}.${note}`,
          undefined,
          !!note,
        );
    },
  );
}

/** The first model has none to be held against, so it is published at once. */
export const trainButton = (look = "primary") =>
  !isRunning("train") &&
  (overview.get()?.published
    ? button("Train a candidate", () => train(false), look)
    : button("Train", () => train(true), look));

export function TrainingNotice() {
  const now = overview.use();
  if (!now || now.photos === now.negatives || now.up_to_date || isRunning("train")) return null;
  const [text, action] = now.candidate
    ? [
        "A candidate has the latest photos, and waits for you.",
        html`
          <a class="button" href="#/models/${now.candidate}">Compare it</a>
        `,
      ]
    : now.published
      ? ["The photos have changed since the published model was trained.", trainButton("")]
      : ["Train a model to start recognising these landmarks.", trainButton("")];
  return html`
    <div class="banner beside">
      <p>${text}</p>
      ${action}
    </div>
  `;
}
