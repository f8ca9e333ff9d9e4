// How each landmark fares with visitors, and what to do about it.

import { html } from "../core/view.js";
import { capitalised, counted, joined } from "../core/words.js";
import { badge, heading } from "../parts/controls.js";
import { filter, rows, useList } from "../parts/lists.js";
import { empty, pending } from "../parts/notices.js";

const PERIODS = { 4: "4 weeks", 1: "This week", 13: "13 weeks", 52: "A year" };

/** @param {Api["Counts"]} counts */
const inWords = ({ named, confirmed, corrected, missed, nearby, by_night }) =>
  joined(
    `Named ${counted(named, "time")}`,
    confirmed && `${confirmed} confirmed`,
    corrected && `${corrected} corrected`,
    missed && `${missed} missed`,
    nearby && `nearby for ${nearby} unknown`,
    by_night && `${by_night} unknown by night`,
  );

/** @param {Api["LandmarkReport"]} report */
const row = (report) => html`
  <li key=${report.landmark_id}>
    <details>
      <summary>
        <strong dir="auto">${report.landmark}</strong>
        ${report.advice && badge(capitalised(report.advice), "warn")}
        <p class="muted">${joined(counted(report.photos, "photo"), inWords(report))}</p>
      </summary>
      <dl class="fields">
        ${Object.entries(report.weeks)
          .sort()
          .map(
            ([week, counts]) => html`
              <dt>Week of ${week}</dt>
              <dd>${inWords(counts)}</dd>
            `,
          )}
      </dl>
    </details>
    <a class="button" href="#/landmarks/${report.landmark_id}" aria-label="Open ${report.landmark}">
      Open
    </a>
  </li>
`;

export function FieldReport() {
  /** @type {Fetched<Api["FieldReport"]>} */
  const { data, error } = useList("v1/field");
  if (!data) return pending(error);
  /** @type {Record<string, number>} */
  const sums = {};
  for (const [outcome, count] of Object.values(data.answers).flatMap(Object.entries)) {
    sums[outcome] = (sums[outcome] ?? 0) + count;
  }
  const wanted = Object.values(data.wanted).reduce((sum, count) => sum + count, 0);
  const summary = joined(
    ...Object.entries(sums).map(([outcome, count]) => `${count.toLocaleString("en")} ${outcome}`),
    wanted && `${counted(wanted, "unknown place")} that visitors would like to be known`,
  );
  return html`
    ${heading("Field report", summary, filter("Over", "weeks", PERIODS, "4"))}
    ${rows(
      data,
      row,
      empty(
        "activity",
        "No landmark has come up yet",
        "Those that visitors ask about appear here, the most in need first.",
      ),
    )}
  `;
}
