import { html } from "../core/view.js";

/** @param {number} x @param {number} y @param {number} r */
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const STROKES = {
  activity: "M3 12h4l3-7 4 14 3-7h4",
  audit: `${ring(11, 11, 7)}M16 16l5 5M8 11l2.2 2.2L14 9`,
  back: "M14 6l-6 6 6 6",
  camera: `M3 8h4l2-3h6l2 3h4v11H3z${ring(12, 13, 3.2)}`,
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  code: "M9 7l-5 5 5 5M15 7l5 5-5 5",
  eye: `M2 12q4-7 10-7t10 7q-4 7-10 7T2 12z${ring(12, 12, 2.6)}`,
  folder: "M3 5h6l2 3h10v11H3z",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5",
  key: `${ring(8, 15, 4.5)}M11.3 11.7L20 3M16 7l3 3`,
  landmark: "M3 9l9-5 9 5zM6 12v5M12 12v5M18 12v5M3 20h18",
  layers: "M3 9l9-5 9 5-9 5zM3 14.5l9 5 9-5",
  out: "M10 4H4v16h6M9 12h11M16 8l4 4-4 4",
  photo: `M3 5h18v14H3zM3 17l6-6 5 5 3-2 4 3${ring(16, 9, 1)}`,
  pin: `M12 21q-7-7-7-11a7 7 0 0 1 14 0q0 4-7 11z${ring(12, 10, 2.2)}`,
  warning: "M12 4l10 16H2zM12 10v4M12 17v.1",
};

/** @typedef {keyof typeof STROKES} Icon */

/** @param {Icon} name */
export const icon = (name) => html`
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${STROKES[name]} /></svg>
`;
