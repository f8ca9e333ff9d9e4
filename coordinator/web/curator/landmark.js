// One landmark: its photos, its place, and changes to it.

import { withQuery } from "../core/api.js";
import { useGet } from "../core/data.js";
import { lastVisit, route } from "../core/route.js";
import { scope } from "../core/session.js";
import { html, useEffect } from "../core/view.js";
import { counted, joined, labelOf, NO_LANDMARK } from "../core/words.js";
import { badge, button, chooser, heading } from "../parts/controls.js";
import { ask, confirm } from "../parts/dialog.js";
import { useDrops } from "../parts/dropping.js";
import { fieldList } from "../parts/fields.js";
import { backTo, useList } from "../parts/lists.js";
import { pending } from "../parts/notices.js";
import { addPhotos } from "./adding.js";
import { undoably } from "./changes.js";
import { PHOTO_CHOOSER } from "./files.js";
import { TrainingNotice } from "./jobs.js";
import { editLandmark, placer, positionText } from "./landmark-form.js";
import { PhotoGrid } from "./photos.js";
import { picked, picker } from "./picker.js";
import { Placing } from "./plan.js";
import { chooseFields } from "./publishing.js";
import { overview, undoWindow } from "./pulse.js";
import { Samples } from "./samples.js";

/** @param {Api["LandmarkView"]} landmark */
const merge = ({ id, name, version }) =>
  ask({
    title: `Merge ${name}`,
    verb: "Merge",
    content: [
      picker({ label: "It and its photos become part of", except: id }),
      html`
        <p class="muted">${undoWindow()}</p>
      `,
    ],
    submit: (answers) =>
      undoably("POST", `v1/landmarks/${id}/merge`, { body: { into: picked(answers).id }, version }),
  });

/** @param {Api["LandmarkView"]} landmark */
const remove = ({ id, name, photos, version }) =>
  confirm(
    `Remove ${name}?`,
    `Its ${counted(photos, "photo")} go with it, and no model will name it. ${undoWindow()}`,
    "Remove",
    async () => {
      await undoably("DELETE", `v1/landmarks/${id}?photos=${photos}`, { version });
      if (route.get().id === id) location.replace(lastVisit("#/landmarks"));
    },
    html`
      <${Samples} landmark=${id} />
    `,
  );

/** @param {Api["LandmarkView"]} landmark */
function fieldsOf({ fields, private_fields }) {
  /** @param {boolean} arePrivate */
  const some = (arePrivate) =>
    fieldList(Object.entries(fields).filter(([it]) => private_fields.includes(it) === arePrivate));
  return [
    some(false),
    private_fields.length > 0 &&
      html`
        <section class="stack" aria-label="Private fields">
          <div class="actions">
            ${badge("Private: apps do not see these")}${!scope.get() && button("Publish…", chooseFields)}
          </div>
          ${some(true)}
        </section>
      `,
  ];
}

/** @param {{ id: string }} props */
export function Landmark({ id }) {
  /** @type {Fetched<Api["LandmarkView"]>} */
  const { data: landmark, error } = useGet(id !== NO_LANDMARK.id && `v1/landmarks/${id}`);
  const photos = useList("v1/photos", { landmark: id });
  const into = id === NO_LANDMARK.id ? NO_LANDMARK : landmark;
  const add = (/** @type {Dropped[]} */ files) => into && addPhotos(files, { into });
  const negatives = overview.use()?.negatives ?? 0;
  useDrops(add);
  useEffect(() => {
    if (landmark && landmark.id !== id)
      location.replace(withQuery(`#/landmarks/${landmark.id}`, route.get().query)); // merged
  }, [landmark?.id]);
  const back = backTo("Landmarks", "#/landmarks");
  if (!into) return [back, pending(error)];
  const summary = joined(
    counted(landmark?.photos ?? negatives, "photo"),
    landmark && positionText(landmark),
    landmark?.own_id,
  );
  const changes = landmark && [
    button("Edit", () => editLandmark(landmark)),
    button("Merge", () => merge(landmark)),
    button("Remove", () => remove(landmark), "danger"),
  ];
  return html`
    ${back}
    ${heading(
      labelOf(into.name),
      summary,
      changes,
      chooser("Add photos", PHOTO_CHOOSER, add, "primary"),
    )}
    ${landmark && fieldsOf(landmark)}
    <${TrainingNotice} />
    <div class="atlas">
      <${PhotoGrid} list=${photos} landmark=${id} />
      ${
        landmark &&
        html`
          <${Placing}
            landmark=${landmark}
            photos=${photos.data ?? { items: [], total: 0 }}
            begin=${() => placer(landmark)}
          />
        `
      }
    </div>
  `;
}
