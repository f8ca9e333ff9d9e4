// A plan of the landmarks' positions: north up, to scale, and with no map behind it.

import { el, svg } from "./dom.js";

const WIDTH = 400;
const HEIGHT = 380;
const MARGIN = 56;
const METRES_PER_DEGREE = 111_195;
const SMALLEST_SPAN_M = 150;
const LABEL = { characters: 22, letterWidth: 6.8, height: 14 };

const middleOf = (values) => (Math.min(...values) + Math.max(...values)) / 2;
const spanOf = (values) => Math.max(Math.max(...values) - Math.min(...values), SMALLEST_SPAN_M);

function projected(landmarks) {
  const shrink = Math.cos((middleOf(landmarks.map((each) => each.latitude)) * Math.PI) / 180);
  // Longitudes count from the first landmark's, so that the date line is no edge.
  const turn = ({ longitude }) => ((longitude - landmarks[0].longitude + 540) % 360) - 180;
  const east = landmarks.map((each) => turn(each) * shrink * METRES_PER_DEGREE);
  const north = landmarks.map((each) => each.latitude * METRES_PER_DEGREE);
  const scale = Math.min(
    (WIDTH - 2 * MARGIN) / spanOf(east),
    (HEIGHT - 2 * MARGIN) / spanOf(north),
  );
  const [middleEast, middleNorth] = [middleOf(east), middleOf(north)];
  const points = landmarks.map((landmark, index) => ({
    landmark,
    x: WIDTH / 2 + (east[index] - middleEast) * scale,
    y: HEIGHT / 2 - (north[index] - middleNorth) * scale,
  }));
  return { points, scale };
}

function grid(scale) {
  const roughly = 70 / scale;
  const power = 10 ** Math.floor(Math.log10(roughly));
  const metres = [5, 2, 1].map((digit) => digit * power).find((length) => length <= roughly);
  const step = metres * scale;
  let lines = "";
  for (let at = 16; at < WIDTH; at += step) lines += `M${at} 0V${HEIGHT}M0 ${HEIGHT - at}H${WIDTH}`;
  return [
    svg("path.grid", { d: lines }),
    svg("path.scale", { d: `M16 ${HEIGHT - 21}v5h${step}v-5M${WIDTH - 22} 46V28m-4 5 4-5 4 5` }),
    svg(
      "text",
      { x: 22 + step, y: HEIGHT - 15 },
      metres < 1000 ? `${metres} m` : `${metres / 1000} km`,
    ),
    svg("text", { x: WIDTH - 22, y: 22, "text-anchor": "middle" }, "N"),
  ];
}

/** A name that would cover another is shown only under the pointer. */
function marker({ landmark, x, y }, taken) {
  const letters = [...landmark.name];
  const name =
    letters.length > LABEL.characters
      ? `${letters.slice(0, LABEL.characters - 1).join("")}…`
      : landmark.name;
  const half = (name.length * LABEL.letterWidth) / 2;
  const centre = Math.min(Math.max(x, half + 8), WIDTH - half - 8);
  const isFree = (line) =>
    taken.every(
      (other) =>
        Math.abs(other.line - line) > LABEL.height ||
        Math.abs(other.centre - centre) > other.half + half,
    );
  const line = [y - 12, y + 21].find(isFree);
  if (line) taken.push({ centre, half, line });
  return svg(
    "a",
    {
      href: `#/landmarks/${landmark.id}`,
      "aria-label": `${landmark.name} on the plan`,
      tabindex: -1,
    },
    svg("circle", { cx: x, cy: y, r: 6 }),
    svg(
      line ? "text" : "text.crowded",
      { x: centre, y: line ?? y - 12, "text-anchor": "middle" },
      name,
    ),
  );
}

export function plan(landmarks) {
  const placed = landmarks.filter((landmark) => landmark.latitude !== null);
  if (!placed.length) return null;
  const { points, scale } = projected(placed);
  const taken = points.map(({ x, y }) => ({ centre: x, half: 6, line: y + 4 }));
  const drawing = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Plan" };
  const unplaced = landmarks.length - placed.length;
  return el(
    "figure.card.plan",
    svg(
      "svg",
      drawing,
      grid(scale),
      points.map((point) => marker(point, taken)),
    ),
    unplaced > 0 && el("figcaption.muted", `${unplaced} with no position`),
  );
}
