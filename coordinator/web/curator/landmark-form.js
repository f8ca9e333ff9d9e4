// Making a landmark, and changing all that it has.

import { html, useState } from "../core/view.js";
import { button, field } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { change, editor } from "./changes.js";

const FIELD = "field:";

/** @param {{ latitude: number | null, longitude: number | null }} place */
export const positionText = ({ latitude, longitude }) =>
  latitude === null ? "" : [latitude, longitude].map((it) => Number(it?.toFixed(6))).join(", ");

/** @param {Api["LandmarkView"]} landmark @returns {Record<string, string>} */
const valuesOf = (landmark) => ({
  name: landmark.name,
  id: landmark.own_id ?? "",
  position: positionText(landmark),
  ...Object.fromEntries(
    Object.entries(landmark.fields).map(([name, text]) => [FIELD + name, lines(text)]),
  ),
});

/** As a text area gives it back. @param {string} text */
const lines = (text) => text.replace(/\r\n?/g, "\n").trim();

/** @param {Record<string, string>} changes */
const bodyOf = ({ name, id, position, ...fields }) => ({
  name,
  own_id: id,
  position,
  fields: Object.fromEntries(
    Object.entries(fields).map(([key, text]) => [key.slice(FIELD.length), text]),
  ),
});

/** @param {Record<string, string>} answers */
function valuesIn(answers) {
  /** @type {Record<string, string>} */
  const values = { name: answers.name, id: answers.id.trim(), position: answers.position.trim() };
  for (let row = 0; `key${row}` in answers; row++) {
    const [name, text] = [answers[`key${row}`].trim(), lines(answers[`text${row}`])];
    if (text && !name) throw new Error(`Give the field that says “${text}” a name.`);
    if (text && values[FIELD + name]) throw new Error(`Two fields are called “${name}”.`);
    if (text) values[FIELD + name] = text;
  }
  return values;
}

/** @param {{ landmark?: Api["LandmarkView"] }} props */
function Form({ landmark }) {
  const known = Object.entries(landmark?.fields ?? {});
  const [rows, setRows] = useState(known.length ? known : [["description", ""]]);
  /** @param {string[]} row @param {number} index */
  const pair = ([name, text], index) => html`
    <div class="pair uneven">
      ${field("Field", { name: `key${index}`, defaultValue: name })}
      ${field(
        "Text",
        {
          name: `text${index}`,
          defaultValue: text,
          rows: 2,
          "aria-label": `Text of ${name || "the new field"}`,
        },
        "textarea",
      )}
    </div>
  `;
  /** @param {string} name */
  const adding = (name) => () => setRows([...rows, [name, ""]]);
  return html`
    ${field("Name", { name: "name", defaultValue: landmark?.name, required: true })}
    <div class="pair uneven">
      ${field("Your own id", { name: "id", defaultValue: landmark?.own_id })}
      ${field("Position", {
        name: "position",
        defaultValue: landmark && positionText(landmark),
        placeholder: "From its photos",
      })}
    </div>
    ${rows.map(pair)}
    <div class="actions">
      ${button("Add a field", adding(""))}${button("Add a translation", adding("name:"))}
    </div>
    <p class="muted">
      A translation is a field such as name:fr or description:fr. Empty a text to delete it. Apps
      see only the fields that are published.
    </p>
  `;
}

/** @param {Api["LandmarkView"]} landmark */
const editorOf = (landmark) => editor(`v1/landmarks/${landmark.id}`, landmark, valuesOf);

/** @param {Api["LandmarkView"]} landmark */
export function editLandmark(landmark) {
  const save = editorOf(landmark);
  ask({
    title: "Edit landmark",
    verb: "Save",
    content: html`
      <${Form} landmark=${landmark} />
    `,
    submit: (answers) => save(valuesIn(answers), bodyOf),
  });
}

/** @param {Api["LandmarkView"]} landmark */
export function placer(landmark) {
  const save = editorOf(landmark);
  return (/** @type {Position} */ to) =>
    save({ ...valuesOf(landmark), position: positionText(to) }, bodyOf);
}

export const createLandmark = () =>
  ask({
    title: "New landmark",
    verb: "Add",
    content: html`
      <${Form} />
    `,
    async submit(answers) {
      const { id } = await change("POST", "v1/landmarks", { body: bodyOf(valuesIn(answers)) });
      location.hash = `#/landmarks/${id}`;
    },
  });
