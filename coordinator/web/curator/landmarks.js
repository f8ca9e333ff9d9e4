// Every landmark, with a plan of where they stand.

import { route } from "../core/route.js";
import { scope } from "../core/session.js";
import { html } from "../core/view.js";
import { counted, joined } from "../core/words.js";
import { button, heading } from "../parts/controls.js";
import { useDrops } from "../parts/dropping.js";
import { filter, searchBox, tiles, useList } from "../parts/lists.js";
import { empty, loading, pending } from "../parts/notices.js";
import { thumbnail } from "../parts/pictures.js";
import { adders, addPhotos } from "./adding.js";
import { isRunning, TrainingNotice } from "./jobs.js";
import { createLandmark } from "./landmark-form.js";
import { exportList, importButton } from "./landmark-list.js";
import { planOf } from "./plan.js";
import { chooseFields } from "./publishing.js";
import { overview } from "./pulse.js";
import { uploads } from "./uploads.js";

const ORDERS = { name: "Name", fewest: "Fewest photos", most: "Most photos" };
const HOW =
  "Add ten or so photos of each, from different sides. Drop a folder here, and each folder in it becomes a landmark.";

/** @param {Api["LandmarkView"]} landmark */
const tile = ({ id, cover, name, own_id, photos }) => html`
  <li key=${id}>
    <a class="card tile" href="#/landmarks/${id}">
      ${thumbnail(cover)}
      <strong dir="auto">${name}</strong>
      <span class="muted">${joined(counted(photos, "photo"), own_id)}</span>
    </a>
  </li>
`;

export function Landmarks() {
  /** @type {Fetched<Page<Api["LandmarkView"]>>} */
  const { data, error } = useList("v1/landmarks");
  const [now, isArriving] = [overview.use(), uploads.use().length > 0 || isRunning("ingest")];
  useDrops(addPhotos);
  if (!data || !now) return pending(error);
  const summary = [
    joined(scope.get(), counted(now.landmarks, "landmark"), counted(now.photos, "photo")),
    now.negatives > 0 && [
      " · ",
      html`
        <a href="#/landmarks/_unknown">${now.negatives} of no landmark</a>
      `,
    ],
  ];
  const makers = [button("New", createLandmark), importButton()];
  if (!data.total && !route.get().query.search) {
    return [
      heading("Landmarks", now.photos > 0 && summary, makers),
      isArriving
        ? loading("The first photos are on their way…")
        : html`
            <div class="dropzone">
              ${empty("landmark", "No landmarks yet", HOW, adders(addPhotos))}
            </div>
          `,
    ];
  }
  return html`
    ${heading("Landmarks", summary, makers, button("Export", exportList), !scope.get() && button("Fields", chooseFields), adders(addPhotos))}
    <${TrainingNotice} />
    <div class="atlas">
      <div class="stack">
        <div class="toolbar">
          ${searchBox("Find a landmark")}${filter("Sort by", "sort", ORDERS)}
        </div>
        ${tiles(data, tile, "No landmark has that name.")}
      </div>
      ${planOf(data)}
    </div>
  `;
}
