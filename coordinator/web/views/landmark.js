// One landmark: its photos, and changes to it.

import { call, get, getAll, post } from "../api.js";
import { addPhotos } from "../parts/adding.js";
import { button, choice, chooser, field, heading, stretch } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { el } from "../parts/dom.js";
import { acceptDrops, withPaths } from "../parts/dropping.js";
import { empty } from "../parts/feedback.js";
import { icon } from "../parts/icons.js";
import { thumbnail } from "../parts/thumbnail.js";
import { counted, fileName, joined, labelOf } from "../parts/words.js";
import { fieldList } from "./answer.js";
import { openPhoto } from "./photo.js";

const NEGATIVES = { id: "_unknown", name: "_unknown", latitude: null, fields: {} };

const positionText = ({ latitude, longitude }) =>
  latitude === null ? "" : `${latitude.toFixed(5)}, ${longitude.toFixed(5)}`;

function positionIn(text) {
  if (!text.trim()) return { latitude: null, longitude: null };
  const numbers = text
    .trim()
    .split(/[\s,;]+/)
    .map(Number);
  if (numbers.length !== 2 || numbers.some(Number.isNaN)) {
    throw new Error("Give the position as latitude and longitude, such as 48.8584, 2.2945.");
  }
  return { latitude: numbers[0], longitude: numbers[1] };
}

function edit(landmark, refresh) {
  const described =
    Object.keys(landmark.fields).find((name) => name.toLowerCase() === "description") ??
    "description";
  const shown = positionText(landmark);
  ask({
    title: "Edit landmark",
    verb: "Save",
    content: [
      field("Name", { name: "name", value: landmark.name, required: true }),
      field(
        "Description",
        { name: "description", rows: 4, value: landmark.fields[described] },
        "textarea",
      ),
      field("Position (empty: from its photos)", { name: "position", value: shown }),
    ],
    async submit({ name, description, position }) {
      // An estimate that is left as it was must not become fixed.
      const placed = position === shown ? {} : positionIn(position);
      const body = { name, fields: { [described]: description }, ...placed };
      await call("PATCH", `v1/landmarks/${landmark.id}`, { body });
      refresh();
    },
  });
}

async function merge(landmark) {
  const others = (await getAll("v1/landmarks")).filter(({ id }) => id !== landmark.id);
  if (!others.length) throw new Error("There is no other landmark to merge it into.");
  ask({
    title: `Merge ${landmark.name}`,
    verb: "Merge",
    content: choice(
      "It and its photos become part of",
      "into",
      others.map(({ id, name }) => [id, name]),
    ),
    async submit({ into }) {
      await post(`v1/landmarks/${landmark.id}/merge`, { into });
      location.hash = `#/landmarks/${into}`;
    },
  });
}

const remove = (landmark) =>
  ask({
    title: `Remove ${landmark.name}?`,
    verb: "Remove",
    danger: true,
    content: el(
      "p",
      `Its ${counted(landmark.photos, "photo")} go with it, and no model will name it again.`,
    ),
    async submit() {
      await call("DELETE", `v1/landmarks/${landmark.id}`);
      location.hash = "#/landmarks";
    },
  });

const tile = (photo, refresh) =>
  el(
    "li",
    el(
      "button.card.tile",
      { onclick: () => openPhoto(photo, refresh) },
      thumbnail(photo.id),
      el("span.muted.clipped", fileName(photo.photo)),
      photo.showable && el("span.flag", { title: "Apps may show it" }, icon("eye")),
    ),
  );

export async function landmark({ id, signal, refresh }) {
  const shown = id === NEGATIVES.id ? NEGATIVES : await get(`v1/landmarks/${id}`, signal);
  const photos = await getAll("v1/photos", signal, { landmark: shown.id });
  const place = el("div.banner");
  const add = (files) => addPhotos(files, { into: shown, place, refresh });
  acceptDrops(signal, add);
  const changes = shown !== NEGATIVES && [
    button("", "Edit", () => edit(shown, refresh)),
    button("", "Merge", () => merge(shown)),
    button(".danger", "Remove", () => remove(shown)),
  ];
  const adder = chooser(
    ".primary",
    "Add photos",
    { multiple: true, accept: "image/*,.heic,.heif" },
    (files) => add(withPaths(files)),
  );
  return [
    el("a.back", { href: "#/landmarks" }, icon("back"), "Landmarks"),
    heading(
      labelOf(shown.name),
      joined(counted(photos.length, "photo"), positionText(shown), shown.own_id),
      changes,
      adder,
    ),
    fieldList(shown.fields),
    place,
    photos.length
      ? stretch(el("ul.tiles"), photos, (photo) => tile(photo, refresh))
      : empty("photo", "No photos yet", "It cannot be recognised until it has some."),
  ];
}
