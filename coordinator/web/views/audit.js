// The audit's suspects, each with its evidence, to accept or dismiss.

import { get, post } from "../api.js";
import { badge, button, heading, stretch } from "../parts/controls.js";
import { el } from "../parts/dom.js";
import { empty, reporting, toast } from "../parts/feedback.js";
import { failedFiles, runningJob, watch } from "../parts/progress.js";
import { thumbnail } from "../parts/thumbnail.js";
import { capitalised, counted, fileName, joined, labelOf, percent } from "../parts/words.js";

const MOST_EVIDENCE = 4;

const evidenceOf = ({ evidence }) =>
  evidence.length > 0 &&
  el(
    "div.evidence",
    evidence
      .slice(0, MOST_EVIDENCE)
      .map(({ id, photo, landmark }) =>
        el("figure", thumbnail(id, photo), el("figcaption.muted.clipped", labelOf(landmark))),
      ),
  );

function suspectCard(suspect, fix) {
  const { id, suggested, suggested_id: to, distance_m: metres } = suspect;
  return el(
    "li.card.suspect",
    thumbnail(id, suspect.photo),
    el(
      "div.stack",
      el("p", badge(capitalised(suspect.reason), "warn")),
      el(
        "h2",
        `Filed under ${labelOf(suspect.landmark)}`,
        suggested && `, looks like ${suggested}`,
      ),
      el(
        "p.muted",
        joined(fileName(suspect.photo), metres && `${metres.toLocaleString("en")} m away`),
      ),
      evidenceOf(suspect),
      el(
        "div.actions",
        suggested &&
          button(".primary", `Move to ${suggested}`, () => fix({ id, action: "move", to })),
        button(".danger", "Remove", () => fix({ id, action: "remove" })),
        button("", "Dismiss", () => fix({ id, action: "dismiss" })),
      ),
    ),
  );
}

const pairCard = (pair, fix) =>
  el(
    "li.card.suspect",
    el(
      "div.stack",
      el("p", badge(capitalised(pair.reason), "warn")),
      el("h2", `${pair.landmark} and ${pair.other}`),
      el("p.muted", `${percent(pair.share)} of the first one's photos match the second's.`),
      evidenceOf(pair),
      el(
        "div.actions",
        button("", `Merge into ${pair.other}`, () =>
          fix({ id: pair.id, action: "merge", to: pair.other_id }),
        ),
        button("", "Dismiss", () => fix({ id: pair.id, action: "dismiss" })),
      ),
    ),
  );

const DONE = {
  move: "Moved the photo.",
  remove: "Removed the photo.",
  merge: "Merged them.",
  dismiss: "Dismissed.",
};

export async function audit({ signal, refresh }) {
  const latest = get("v1/audit", signal).catch((error) =>
    error.status === 404 ? null : Promise.reject(error),
  );
  const [found, running] = await Promise.all([latest, runningJob("audit", signal)]);
  const place = el("div.banner");
  const follow = (job) => watch(job, place, signal).then(refresh);
  const start = button(".primary", "Run an audit", async () => follow(await post("v1/audit")));
  if (running) reporting(() => follow(running));
  if (!found) {
    const what =
      "An audit matches the reference photos against each other, and shows those that look misfiled.";
    return [heading("Audit"), place, empty("audit", "No audit yet", what, start)];
  }

  async function fix(verdict) {
    await post("v1/audit:apply", { fixes: [verdict] });
    toast(DONE[verdict.action]);
    refresh();
  }

  const findings = [...found.pairs, ...found.suspects];
  const card = (finding) => (finding.other ? pairCard : suspectCard)(finding, fix);
  return [
    heading(
      "Audit",
      joined(`${counted(found.photos, "photo")} checked`, `${findings.length} to look at`),
      start,
    ),
    place,
    failedFiles(found.failures),
    findings.length
      ? stretch(el("ul.stack"), findings, card)
      : empty("check", "Nothing to look at", "No photo is left that looks misfiled."),
  ];
}
