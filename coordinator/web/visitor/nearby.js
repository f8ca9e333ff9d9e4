// Landmarks other than the answer: those around the visitor, and one by one.

import { call, post, withQuery } from "../core/api.js";
import { t, wantedLanguages } from "../core/language.js";
import { html } from "../core/view.js";
import { distance } from "../core/words.js";
import { around } from "../offline/answers.js";
import { ask } from "../parts/dialog.js";
import { visitorsFields } from "../parts/fields.js";
import { liveTags } from "../phone/sensors.js";
import { orSaved } from "./asking.js";

/** @param {number} metres @param {number} bearing */
function whereabouts(metres, bearing) {
  const far = { distance: distance(metres) };
  return [
    t("{distance} north", far),
    t("{distance} north-east", far),
    t("{distance} east", far),
    t("{distance} south-east", far),
    t("{distance} south", far),
    t("{distance} south-west", far),
    t("{distance} west", far),
    t("{distance} north-west", far),
  ][Math.round(bearing / 45) % 8];
}

/** @param {Api["Nearby"]} landmark */
const row = ({ name, fields, distance_m, bearing }) => html`
  <li>
    <details>
      <summary>
        <strong dir="auto">${name}</strong>
        <span class="muted">${whereabouts(distance_m, bearing)}</span>
      </summary>
      ${visitorsFields(fields)}
    </details>
  </li>
`;

export async function showNearby() {
  const { latitude, longitude } = (await liveTags()) ?? {};
  if (latitude === undefined || longitude === undefined)
    throw new Error(t("Your position is not known just now."));
  const asked = { latitude, longitude, limit: 10, language: wantedLanguages() };
  /** @type {Api["Nearby"][]} */
  const items = await orSaved(
    async (signal) => (await post("v1/landmarks:nearby", asked, { signal })).items,
    (pack) => around(pack, asked).slice(0, asked.limit),
  );
  ask({
    title: t("Nearby"),
    content: items.length
      ? html`
          <ul class="rows">
            ${items.map(row)}
          </ul>
        `
      : html`
          <p>${t("No landmark is within 5 km.")}</p>
        `,
  });
}

/** @param {string} id @returns {Promise<Pick<Api["Illustrated"], "name" | "fields">>} */
export const described = (id) =>
  orSaved(
    (signal) =>
      call("GET", withQuery(`v1/landmarks/${id}`, { language: wantedLanguages() }), { signal }),
    (pack) =>
      [...pack.landmarks, ...pack.unlearnt].find((it) => it.id === id) ?? { name: "", fields: {} },
  );

/** @param {string} id */
export async function showLandmark(id) {
  const { name, fields } = await described(id);
  ask({ title: name, content: visitorsFields(fields) });
}
