// Dialogs that change photos.

import { html } from "../core/view.js";
import { counted, fileName, joined, labelOf, NO_LANDMARK } from "../core/words.js";
import { button, checkbox, field } from "../parts/controls.js";
import { credit } from "../parts/credit.js";
import { ask, closeDialog, confirm } from "../parts/dialog.js";
import { thumbnail } from "../parts/pictures.js";
import { toast } from "../parts/toasts.js";
import { change, editor, undoably } from "./changes.js";
import { positionText } from "./landmark-form.js";
import { picked, picker } from "./picker.js";
import { undoWindow } from "./pulse.js";
import { proposeIfAble } from "./regions.js";
import { evidence } from "./samples.js";

/** The server refuses if one has moved since it was on the screen. @param {Api["PhotoView"][]} photos */
const asSeen = (photos) => ({
  photos: photos.map(({ id }) => id),
  filed_under: Object.fromEntries(photos.map((it) => [it.id, it.landmark_id ?? NO_LANDMARK.id])),
});

/**
 * A colleague may have taken some out since.
 * @param {Api["PhotoView"][]} photos
 * @param {Attributes} [rest]
 */
export const bodyFor = (photos, rest) => ({
  body: { ...asSeen(photos), skip_missing: true, ...rest },
});

const MOST_PICTURED = 12;

/** @param {Api["PhotoView"][]} photos */
const pictured = (photos) =>
  evidence(
    photos.map(({ id, photo }) => ({ id, caption: fileName(photo) })),
    MOST_PICTURED,
  );

/** @param {Work} next */
const instead = (next) => () => {
  closeDialog();
  next();
};

/** @param {Api["PhotoView"][]} photos @param {string | undefined} from @param {Work} [then] */
export const movePhotos = (photos, from, then) =>
  ask({
    title: `Move ${counted(photos.length, "photo")}`,
    verb: "Move",
    content: picker({ label: "To", except: from, allowsNone: true }),
    submit: (answers) =>
      undoably("POST", "v1/photos:move", bodyFor(photos, { to: picked(answers).id })).then(then),
  });

/** @param {Api["PhotoView"][]} photos */
async function erase(photos) {
  /** @type {Api["ErasureReport"]} */
  const report = await change("POST", "v1/photos:erase", {
    body: asSeen(photos),
    patience: 600_000,
  });
  const copies = report.near_copies.map((it) => `${fileName(it.photo)} (${labelOf(it.landmark)})`);
  const done = `Erased ${counted(report.erased.length, "photo")}`;
  toast(
    copies.length ? `${done}. These look alike, and stay: ${copies.join(", ")}` : done,
    undefined,
    copies.length > 0,
  );
}

/** @param {Api["PhotoView"][]} photos @param {Work} [then] */
const erasePhotos = (photos, then) =>
  confirm(
    `Erase ${counted(photos.length, "photo")} for good?`,
    "An erased photo goes from every model too, and cannot be added again. This has no undo.",
    "Erase",
    () => erase(photos).then(then),
    pictured(photos),
  );

/** @param {Api["PhotoView"][]} photos @param {Work} [then] */
export const removePhotos = (photos, then) =>
  ask({
    title: `Remove ${counted(photos.length, "photo")}?`,
    verb: "Remove",
    danger: true,
    content: [
      pictured(photos),
      html`
        <p>No answer will rest on a removed photo. ${undoWindow()}</p>
      `,
    ],
    aside: button(
      "Erase for good…",
      instead(() => erasePhotos(photos, then)),
      "danger apart",
    ),
    submit: () => undoably("POST", "v1/photos:remove", bodyFor(photos)).then(then),
  });

/** @param {Api["PhotoView"]} photo */
const valuesOf = ({ author, licence, own_id, showable }) => ({
  author: author ?? "",
  licence: licence ?? "",
  id: own_id ?? "",
  showable,
});

/** @param {Api["PhotoView"]} photo */
export function openPhoto(photo) {
  const save = editor(`v1/photos/${photo.id}`, photo, valuesOf);
  const facing = photo.heading !== null && `facing ${Math.round(photo.heading)}°`;
  ask({
    title: fileName(photo.photo),
    verb: "Save",
    content: html`
      <div class="whole">${thumbnail(photo.id, photo.photo)}</div>
      <p class="muted">${joined(labelOf(photo.landmark), positionText(photo), facing)}</p>
      ${
        photo.source_page &&
        html`
          <p>${credit(photo)}</p>
        `
      }
      <div class="pair">
        ${field("Author", { name: "author", defaultValue: photo.author })}
        ${field("Licence", { name: "licence", defaultValue: photo.licence })}
        ${field("Your own id", { name: "id", defaultValue: photo.own_id })}
        ${checkbox("Apps may show it", { name: "showable", defaultChecked: photo.showable })}
      </div>
    `,
    aside: html`
      <span class="actions apart">
        <a class="button" href="#/photos/${photo.id}" onClick=${closeDialog}>Regions</a>
        ${button(
          "Move",
          instead(() => movePhotos([photo], photo.landmark_id ?? NO_LANDMARK.id)),
        )}
        ${button(
          "Remove",
          instead(() => removePhotos([photo])),
          "danger",
        )}
      </span>
    `,
    async submit(answers) {
      const showable = "showable" in answers;
      const keep = () =>
        save({ ...answers, showable }, ({ id, ...rest }) => ({ own_id: id, ...rest }));
      // The blurs come first, so that no app sees the photo without them.
      if (!(showable && !photo.showable && (await proposeIfAble(photo.id, keep)))) await keep();
    },
  });
}
