// Landmarks other than the answer: those around the visitor, and one by one.

import { get, post, withQuery } from "../core/api.js";
import { html } from "../core/view.js";
import { distance } from "../core/words.js";
import { ask } from "../parts/dialog.js";
import { visitorsFields } from "../parts/fields.js";
import { liveTags } from "../phone/sensors.js";

const WINDS = [
  "north",
  "north-east",
  "east",
  "south-east",
  "south",
  "south-west",
  "west",
  "north-west",
];

/** @param {Api["Nearby"]} landmark */
const row = ({ name, fields, distance_m, bearing }) => html`
  <li>
    <details>
      <summary>
        <strong dir="auto">${name}</strong>
        <span class="muted">${distance(distance_m)} ${WINDS[Math.round(bearing / 45) % 8]}</span>
      </summary>
      ${visitorsFields(fields)}
    </details>
  </li>
`;

export async function showNearby() {
  const { latitude, longitude } = (await liveTags()) ?? {};
  if (latitude === undefined) throw new Error("Your position is not known just now.");
  const { items } = await post("v1/landmarks:nearby", {
    latitude,
    longitude,
    limit: 10,
    language: navigator.language,
  });
  ask({
    title: "Nearby",
    content: items.length
      ? html`
          <ul class="rows">
            ${items.map(row)}
          </ul>
        `
      : html`
          <p>No landmark is within 5 km.</p>
        `,
  });
}

/** @param {string} id @returns {Promise<Api["Description"]>} */
export const described = (id) =>
  get(withQuery(`v1/landmarks/${id}`, { language: navigator.language }));

/** @param {string} id */
export async function showLandmark(id) {
  const { name, fields } = await described(id);
  ask({ title: name, content: visitorsFields(fields) });
}
