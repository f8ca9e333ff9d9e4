// An answer: the landmark with its evidence, or a plain "not recognised".

import { formOf, getAll, post } from "../api.js";
import { button, landmarkField } from "../parts/controls.js";
import { el, fill, svg } from "../parts/dom.js";
import { reporting } from "../parts/feedback.js";
import { train, watch } from "../parts/progress.js";
import { thumbnail } from "../parts/thumbnail.js";
import { capitalised, counted, credit, percent } from "../parts/words.js";

export const outlineOver = ({ naturalWidth, naturalHeight }, corners) =>
  svg(
    "svg.outline",
    { viewBox: `0 0 ${naturalWidth} ${naturalHeight}`, "aria-hidden": "true" },
    svg("polygon", { points: corners.join(" ") }),
  );

export function fieldList(fields) {
  const entries = Object.entries(fields);
  const isDescription = ([name]) => name.toLowerCase() === "description";
  const others = entries.filter((entry) => !isDescription(entry));
  const pair = ([name, value]) => [el("dt", capitalised(name)), el("dd", { dir: "auto" }, value)];
  return [
    entries.filter(isDescription).map(([, text]) => el("p.description", { dir: "auto" }, text)),
    others.length > 0 && el("dl.fields", others.map(pair)),
  ];
}

const evidence = ({ reference, matches, landmark }) =>
  reference &&
  el(
    "figure.reference",
    thumbnail(reference.id, `Reference photo of ${landmark}`),
    el(
      "figcaption",
      el("strong", "Matched this photo"),
      el("span.muted", counted(matches, "matching point")),
      el("span.muted", credit(reference)),
    ),
  );

function named(answer, me) {
  const link = { href: `#/landmarks/${answer.landmark_id}` };
  const others = answer.visible.slice(1).map(({ landmark }) => landmark);
  const bar = el("progress", { value: answer.confidence, "aria-label": "Confidence" });
  return [
    el(
      "h1.name",
      { dir: "auto" },
      me.role === "admin" ? el("a", link, answer.landmark) : answer.landmark,
    ),
    el("p.confidence", bar, el("strong", `${percent(answer.confidence)} sure`)),
    others.length > 0 && el("p.muted", { dir: "auto" }, `Also in view: ${others.join(", ")}`),
    fieldList(answer.fields),
    evidence(answer),
    answer.context !== "not used" && el("small.muted", `Position and heading: ${answer.context}`),
  ];
}

/** The server has deleted the query by now, so this sends the page's own, full-size copy. */
function adoption({ file, tags, signal }) {
  const place = el("div.adoption");
  const progress = el("div");

  async function add(landmark) {
    const job = await post("v1/photos", formOf({ photos: file, landmark, ...tags }), signal);
    const report = await watch(job, progress, signal);
    const [refusal] = [
      ...report.failures.map(({ error }) => error),
      ...Object.keys(report.respected),
    ];
    if (!report.added && refusal) throw new Error(refusal);
    const retrain = button(".primary", "Train now", () =>
      train(progress, signal).then(() => retrain.remove()),
    );
    fill(
      place,
      el("p", `Added to ${landmark}. It counts from the next training.`),
      retrain,
      progress,
    );
  }

  const onsubmit = (event) => {
    event.preventDefault();
    reporting(() => add(event.target.elements.landmark.value));
  };
  reporting(async () => {
    const known = await getAll("v1/landmarks", signal);
    const form = el(
      "form.inline",
      { onsubmit },
      landmarkField(known),
      el("button.button", "Add photo"),
    );
    fill(place, el("strong", "Do you know it?"), form, progress);
  });
  return place;
}

const unknown = (me, query) => [
  el("h1.name", "Not recognised"),
  el("p.muted", "This does not match any landmark here. A view of the whole front works best."),
  me.role === "admin" && adoption(query),
];

export const answerCard = (answer, me, query) =>
  answer.landmark === null ? unknown(me, query) : named(answer, me);
