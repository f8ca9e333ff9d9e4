// Drawing on a photo: a landmark's parts, and what to ignore or blur.

import { Failure, get } from "../core/api.js";
import { useGet } from "../core/data.js";
import { html, useState } from "../core/view.js";
import { counted, fileName, joined } from "../core/words.js";
import { button, checkbox, choice, field, heading } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { backTo } from "../parts/lists.js";
import { pending } from "../parts/notices.js";
import { thumbnail } from "../parts/pictures.js";
import { toast } from "../parts/toasts.js";
import { undoably } from "./changes.js";
import { TrainingNotice } from "./jobs.js";

const KINDS = {
  part: "A part, which answers will label",
  ignore: "To be ignored by the next training",
  blur: "To be blurred for apps, and ignored",
};
const HELP = "Drag a box. Or tap a shape's corners, and then Finish.";
const LEAST_DRAG = 0.015;

/** @typedef {number[][]} Corners */

/** @param {number[]} from @param {number[]} to */
const boxOf = ([left, top], [right, bottom]) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

/** @param {string} photo */
const pathOf = (photo) => `v1/photos/${photo}/regions`;

/** @param {string} photo @param {Partial<Api["NewRegion"]> | Attributes} body */
const add = (photo, body) => undoably("POST", pathOf(photo), { body });

/**
 * @param {Api["Regions"]} size @param {string} photo @param {Api["RegionView"][]} regions
 * @param {Attributes} [attributes] @param {Content} [draft]
 */
const drawnOn = ({ width, height }, photo, regions, attributes, draft) => html`
  <div class="drawing" style=${{ "--aspect": width / height }}>
    ${thumbnail(photo, "The photo")}
    <svg viewBox="0 0 ${width} ${height}" aria-hidden="true" ...${attributes}>
      ${regions.map(
        ({ id, kind, name, outline }) => html`
          <polygon class="${kind} ${id ? "" : "carried"}" points=${outline.join(" ")} />
          ${
            outline.length > 0 &&
            html`
              <text
                x=${outline[0][0]}
                y=${outline[0][1]}
                dx="0.3em"
                dy="1.1em"
                font-size=${Math.max(width, height) / 28}
              >
                ${name}
              </text>
            `
          }
        `,
      )}
      ${draft}
    </svg>
  </div>
`;

/** @param {{ names: string[], isTyped: boolean }} props */
function NewRegion({ names, isTyped }) {
  const [kind, setKind] = useState("part");
  const onChange = (/** @type {Typed} */ event) => setKind(event.currentTarget.value);
  const options = names.map(
    (name) => html`
      <option value=${name} />
    `,
  );
  return [
    isTyped && field("Left, top, width and height, in pixels", { name: "box", required: true }),
    choice("It is", KINDS, { name: "kind", onChange }),
    kind === "part" && [
      field("Name", { name: "name", required: true, list: "parts" }),
      html`
        <datalist id="parts">${options}</datalist>
      `,
      field("Description", { name: "description" }, "textarea"),
    ],
  ];
}

/** @param {string} photo @param {string[]} names @param {Corners} [corners] Or they are typed. */
const askWhatItIs = (photo, names, corners) =>
  ask({
    title: "New region",
    verb: "Add",
    content: html`
      <${NewRegion} names=${names} isTyped=${!corners} />
    `,
    submit({ kind, name, description, box = "" }) {
      const [x, y, width, height] = box
        .trim()
        .split(/[\s,]+/)
        .map(Number);
      if (!(corners || x + y + width + height > 0)) throw new Error("Give four numbers.");
      const outline = corners ?? boxOf([x, y], [x + width, y + height]);
      return add(photo, { kind, outline, name, fields: description ? { description } : {} });
    },
  });

/** @param {string} photo @param {Api["RegionView"]} part */
const editPart = (photo, { id, name, fields }) =>
  ask({
    title: name,
    verb: "Save",
    content: [
      field("Name", { name: "name", required: true, defaultValue: name }),
      field("Description", { name: "description", defaultValue: fields.description }, "textarea"),
    ],
    submit: ({ name, description }) =>
      undoably("PATCH", `${pathOf(photo)}/${id}`, { body: { name, fields: { description } } }),
  });

/** @param {string} photo @param {Api["RegionView"]} region */
function row(photo, region) {
  const { id, kind, name, outline, fields } = region;
  const state = !id
    ? "Carried here. Draw it to correct it"
    : !outline.length && "Not in this photo";
  const actions = id
    ? [
        kind === "part" && button("Edit", () => editPart(photo, region)),
        button("Remove", () => undoably("DELETE", `${pathOf(photo)}/${id}`), "danger"),
      ]
    : button("Not here", () => add(photo, { kind, name, outline: [] }));
  return html`
    <li key=${id ?? name}>
      <div>
        <strong dir="auto">${name || (kind === "blur" ? "Blurred" : "Ignored")}</strong>
        <p class="muted">${joined(state, fields.description)}</p>
      </div>
      ${actions}
    </li>
  `;
}

/**
 * Offers to blur what looks like people and vehicles, and says whether there were any.
 * @param {string} photo @param {Work} [then] Once that is decided.
 */
export async function proposeBlurs(photo, then) {
  /** @type {[Api["Proposals"], Api["Regions"]]} */
  const [{ items }, size] = await Promise.all([
    get(`${pathOf(photo)}:propose`),
    get(pathOf(photo)),
  ]);
  if (!items.length) return false;
  const numbered = items.map((it, at) => ({ ...it, name: `${at + 1}` }));
  ask({
    title: `Blur ${counted(items.length, "area")}?`,
    verb: "Go on",
    content: html`
      ${drawnOn(size, photo, numbered)}
      <p class="muted">These look like people or vehicles. It misses some, so check the rest.</p>
      <div class="actions">
        ${numbered.map(({ name }) => checkbox(name, { name, defaultChecked: true }))}
      </div>
    `,
    async submit(ticked) {
      for (const { name, kind, outline } of numbered) {
        if (name in ticked) await add(photo, { kind, outline });
      }
      await then?.();
    },
  });
  return true;
}

/** Before apps may show a photo. Without the network, nothing is proposed. @param {Parameters<typeof proposeBlurs>} asked */
export const proposeIfAble = (...asked) =>
  proposeBlurs(...asked).catch((error) => {
    if (error instanceof Failure && error.status === 409) return false;
    throw error;
  });

/** @param {{ id: string }} props */
export function Regions({ id }) {
  /** @type {[Fetched<Api["PhotoView"]>, Fetched<Api["Regions"]>]} */
  const [{ data: photo }, { data, error }] = [useGet(`v1/photos/${id}`), useGet(pathOf(id))];
  const [corners, setCorners] = useState(/** @type {Corners} */ ([]));
  const [drag, setDrag] = useState(/** @type {Corners | null} */ (null));
  if (!(data && photo)) return pending(error);

  /** @param {Corners} outline */
  function finish(outline) {
    setCorners([]);
    askWhatItIs(id, data?.parts ?? [], outline);
  }
  /** @param {PointerEvent & { currentTarget: SVGGraphicsElement }} event */
  const onPointer = ({ type, currentTarget: area, pointerId, clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(area.getScreenCTM()?.inverse());
    const point = [Math.min(Math.max(x, 0), data.width), Math.min(Math.max(y, 0), data.height)];
    if (type === "pointerdown") area.setPointerCapture(pointerId);
    if (type === "pointerdown") return setDrag([point, point]);
    if (!drag) return;
    setDrag(type === "pointermove" ? [drag[0], point] : null);
    if (type !== "pointerup") return;
    const isBox = point.every((it, at) => Math.abs(it - drag[0][at]) > LEAST_DRAG * data.width);
    if (isBox) finish(boxOf(drag[0], point));
    else setCorners([...corners, point]);
  };
  const handlers = Object.fromEntries(
    ["Down", "Move", "Up", "Cancel"].map((name) => [`onPointer${name}`, onPointer]),
  );
  const draft = html`
    <polygon
      class="draft"
      points=${(drag && !corners.length ? boxOf(drag[0], drag[1]) : corners).join(" ")}
    />
    ${corners.map(
      ([x, y]) => html`
        <circle cx=${x} cy=${y} r=${data.width / 200} />
      `,
    )}
  `;
  const findMovers = async () => (await proposeBlurs(id)) || toast("It found none.");
  const actions = corners.length
    ? [
        button("Start again", () => setCorners([])),
        corners.length > 2 && button("Finish", () => finish(corners), "primary"),
      ]
    : [
        button("Type a box…", () => askWhatItIs(id, data.parts)),
        button("Find people and vehicles", findMovers),
      ];
  const isIdle = !data.is_learnt && data.items.some(({ kind }) => kind === "part");
  return html`
    ${backTo(photo.landmark ?? "Photos", photo.landmark_id ? `#/landmarks/${photo.landmark_id}` : "#/photos")}
    ${heading(fileName(photo.photo), joined(HELP, `${data.width} × ${data.height} px`), actions)}
    <${TrainingNotice} />
    ${drawnOn(data, id, data.items, { class: "drawable", ...handlers }, draft)}
    ${
      isIdle &&
      html`
        <p class="muted">Its parts apply once a published model has learnt this photo.</p>
      `
    }
    ${
      data.items.length > 0 &&
      html`
        <ul class="card rows">
          ${data.items.map((it) => row(id, it))}
        </ul>
      `
    }
  `;
}
