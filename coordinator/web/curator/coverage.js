// What to photograph next, as a list to take out on a phone.

import { send } from "../core/api.js";
import { html } from "../core/view.js";
import { button, download, heading } from "../parts/controls.js";
import { rows, useList } from "../parts/lists.js";
import { empty, pending } from "../parts/notices.js";

/** @param {Api["Errand"]} errand */
const row = ({ landmark, landmark_id, advice, latitude, longitude }) => html`
  <li key=${landmark_id + advice}>
    <div>
      <p>
        <a href="#/landmarks/${landmark_id}"><strong dir="auto">${landmark}</strong></a>
      </p>
      <p class="muted">${advice}</p>
    </div>
    ${
      latitude !== null &&
      html`
        <a class="button" href="geo:${latitude.toFixed(5)},${longitude?.toFixed(5)}">Map</a>
      `
    }
  </li>
`;

const saveGpx = async () => download((await send("GET", "v1/coverage:gpx")).content, "survey.gpx");

export function Coverage() {
  /** @type {Fetched<Page<Api["Errand"]>>} */
  const { data, error } = useList("v1/coverage");
  if (!data) return pending(error);
  const none = empty("check", "Nothing is known to be missing", "Sides need geotagged photos.");
  return [
    heading("To photograph", "The most useful first.", data.total > 0 && button("GPX", saveGpx)),
    rows(data, row, none),
  ];
}
