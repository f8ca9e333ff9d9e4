// The labels of a landmark's parts, on the visitor's photo.

import { html } from "../core/view.js";
import { button } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { visitorsFields } from "../parts/fields.js";

/** @param {Api["Part"]} part */
const open = ({ name, fields }) => ask({ title: name, content: visitorsFields(fields) });

/** @param {Api["Part"][]} parts @param {number} side The photo's longest. */
export const partLabels = (parts, side) =>
  parts.map((part) => {
    const [xs, ys] = [0, 1].map((axis) => part.outline.map((corner) => corner[axis]));
    const [x, y] = [(Math.min(...xs) + Math.max(...xs)) / 2, Math.max(Math.min(...ys), side / 18)];
    return html`
      <g class="part" onClick=${() => open(part)}>
        <polygon points=${part.outline.join(" ")} />
        <text x=${x} y=${y} dy="-0.3em" font-size=${side / 26}>${part.name}</text>
      </g>
    `;
  });

/** The same for keys, and for fingers where a part is small. @param {Api["Part"][]} parts */
export const partButtons = (parts) =>
  parts.length > 0 &&
  html`
    <div class="actions">${parts.map((part) => button(part.name, () => open(part)))}</div>
  `;
