// The audit's suspects, each with its evidence, to accept or dismiss.

import { html } from "../core/view.js";
import {
  capitalised,
  counted,
  distance,
  fileName,
  joined,
  labelOf,
  NO_LANDMARK,
  percent,
} from "../core/words.js";
import { badge, button, heading } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { pager, useList } from "../parts/lists.js";
import { empty, failedFiles, pending } from "../parts/notices.js";
import { thumbnail } from "../parts/pictures.js";
import { undoably } from "./changes.js";
import { isRunning, start } from "./jobs.js";
import { picked, picker } from "./picker.js";
import { overview } from "./pulse.js";
import { byLandmark } from "./samples.js";

const PURPOSE =
  "An audit matches the photos against each other, and shows those that look misfiled.";

/** @param {Partial<Api["Verdict"]>} verdict */
const apply = (verdict) => undoably("POST", "v1/audit:apply", { body: { fixes: [verdict] } });

/** @param {string} label @param {Partial<Api["Verdict"]>} verdict @param {string} [look] */
const fix = (label, verdict, look) => button(label, () => apply(verdict), look);

/**
 * @param {Api["SuspectView"] | Api["PairView"]} finding
 * @param {Content} title
 * @param {string} detail
 * @param {Content} actions
 */
const card = ({ id, reason, ...finding }, title, detail, actions) => html`
  <li key=${id} class="card suspect">
    ${"photo" in finding && thumbnail(id, finding.photo)}
    <div class="stack">
      <p>${badge(capitalised(reason), "warn")}</p>
      <h2>${title}</h2>
      <p class="muted">${detail}</p>
      ${byLandmark(finding.evidence)}
      <div class="actions">${actions}${fix("Dismiss", { id, action: "dismiss" })}</div>
    </div>
  </li>
`;

/** @param {Api["SuspectView"]} suspect */
function suspectCard(suspect) {
  const { id, landmark, suggested, suggested_id: to, distance_m: metres } = suspect;
  const filed_under = suspect.landmark_id ?? NO_LANDMARK.id;
  const move = () =>
    ask({
      title: `Move ${fileName(suspect.photo)}`,
      verb: "Move",
      content: picker({ label: "To", except: filed_under, allowsNone: true }),
      submit: (answers) => apply({ id, action: "move", to: picked(answers).id, filed_under }),
    });
  return card(
    suspect,
    `Filed under ${labelOf(landmark)}${suggested ? `, looks like ${suggested}` : ""}`,
    joined(fileName(suspect.photo), metres && `${distance(metres)} away`),
    [
      suggested && fix(`Move to ${suggested}`, { id, action: "move", to, filed_under }, "primary"),
      button("Move to…", move),
      fix("Remove", { id, action: "remove", filed_under }, "danger"),
    ],
  );
}

/** @param {Api["PairView"]} pair */
const pairCard = (pair) =>
  card(
    pair,
    `${pair.landmark} and ${pair.other}`,
    `${percent(pair.share)} of the first one's photos match the second's.`,
    fix(`Merge into ${pair.other}`, { id: pair.id, action: "merge", to: pair.other_id }),
  );

export function Audit() {
  /** @type {Fetched<Api["AuditView"]>} */
  const { data, error } = useList("v1/audit");
  overview.use();
  const run = !isRunning("audit") && button("Run an audit", () => start("v1/audit"), "primary");
  if (error?.status === 404)
    return [heading("Audit"), empty("audit", "No audit yet", PURPOSE, run)];
  if (!data) return pending(error);
  return html`
    ${heading(
      "Audit",
      joined(`${counted(data.photos, "photo")} checked`, `${data.total} to look at`),
      run,
    )}
    ${failedFiles(data.failures)}
    ${!data.total && empty("check", "Nothing to look at", "No photo is left that looks misfiled.")}
    <ul class="stack">
      ${data.pairs.map(pairCard)}${data.suspects.map(suspectCard)}
    </ul>
    ${pager(data.total)}
  `;
}
