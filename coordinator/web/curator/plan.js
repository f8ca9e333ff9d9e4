// Plans of positions: north up, to scale, and with no map behind them.

import { useGet } from "../core/data.js";
import { html, useRef, useState } from "../core/view.js";
import { counted, distance, joined } from "../core/words.js";
import { button } from "../parts/controls.js";

const [WIDTH, HEIGHT, MARGIN] = [400, 380, 56];
const METRES_A_DEGREE = 111_195;
const SMALLEST_SPAN_M = 100;
const LABEL = { characters: 22, letterWidth: 6.8, height: 14 };
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {number[]} values */
const middleOf = (values) => (Math.min(...values) + Math.max(...values)) / 2;
/** @param {number[]} values */
const spanOf = (values) => Math.max(Math.max(...values) - Math.min(...values), SMALLEST_SPAN_M);
/** @param {number} longitude */
const wrapped = (longitude) => ((longitude + 540) % 360) - 180;
/** @param {number} value @param {number} most */
const within = (value, most, margin = 10) => Math.min(Math.max(value, margin), most - margin);

/** @template {{ latitude: number | null }} T @param {T[]} things */
const placed = (things) =>
  /** @type {(T & Position)[]} */ (things.filter((it) => it.latitude !== null));

/** @param {Position[]} positions Those that it must hold. */
function projection(positions) {
  const latitude = middleOf(positions.map((each) => each.latitude));
  const eastward = METRES_A_DEGREE * Math.cos((latitude * Math.PI) / 180);
  // Longitudes count from the first, so that the date line is no edge.
  const turns = positions.map((each) => wrapped(each.longitude - positions[0].longitude));
  const longitude = positions[0].longitude + middleOf(turns);
  const scale = Math.min(
    (WIDTH - 2 * MARGIN) / spanOf(turns.map((turn) => turn * eastward)),
    (HEIGHT - 2 * MARGIN) / spanOf(positions.map((each) => each.latitude * METRES_A_DEGREE)),
  );
  return {
    scale,
    /** @param {Position} position */
    pointOf: (position) => ({
      x: WIDTH / 2 + wrapped(position.longitude - longitude) * eastward * scale,
      y: HEIGHT / 2 - (position.latitude - latitude) * METRES_A_DEGREE * scale,
    }),
    /** @param {number} x @param {number} y */
    positionOf: (x, y) => ({
      latitude: latitude + (HEIGHT / 2 - within(y, HEIGHT)) / scale / METRES_A_DEGREE,
      longitude: wrapped(longitude + (within(x, WIDTH) - WIDTH / 2) / scale / eastward),
    }),
  };
}

/** @param {number} scale @param {Content} marks @param {Content} caption */
function drawing(scale, marks, caption) {
  const power = 10 ** Math.floor(Math.log10(70 / scale));
  const metres = power * ([5, 2].find((digit) => digit * power <= 70 / scale) ?? 1);
  const step = metres * scale;
  let lines = "";
  for (let at = 16; at < WIDTH; at += step) lines += `M${at} 0V${HEIGHT}M0 ${HEIGHT - at}H${WIDTH}`;
  return html`
    <figure class="card plan">
      <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="group" aria-label="Plan">
        <path class="grid" d=${lines} />
        <path class="scale" d="M16 ${HEIGHT - 21}v5h${step}v-5M${WIDTH - 22} 46V28m-4 5 4-5 4 5" />
        <text x=${22 + step} y=${HEIGHT - 15}>${distance(metres)}</text>
        <text x=${WIDTH - 22} y="22" text-anchor="middle">N</text>
        ${marks}
      </svg>
      ${
        caption &&
        html`
          <figcaption class="muted">${caption}</figcaption>
        `
      }
    </figure>
  `;
}

/** @param {unknown[]} shown @param {number} total @param {string} noun */
const share = (shown, total, noun) =>
  shown.length < total && `Shows this page's ${shown.length} of ${counted(total, noun)}`;

/**
 * The list beside it has the same links, for keys and fingers.
 * @param {Page<Api["LandmarkView"]>} page
 */
export function planOf({ items: landmarks, total }) {
  const shown = placed(landmarks);
  if (!shown.length) return null;
  const { scale, pointOf } = projection(shown);
  const taken = shown.map(pointOf).map(({ x, y }) => ({ centre: x, half: 6, line: y + 4 }));
  const marks = shown.map((landmark) => {
    const [{ x, y }, letters] = [pointOf(landmark), [...landmark.name]];
    if (letters.length > LABEL.characters) letters.splice(LABEL.characters - 1, Infinity, "…");
    const half = (letters.length * LABEL.letterWidth) / 2;
    const centre = within(x, WIDTH, half + 8);
    // A name that would cover another is shown only under the pointer.
    const line = [y - 12, y + 21].find((tried) =>
      taken.every(
        (other) =>
          Math.abs(other.line - tried) > LABEL.height ||
          Math.abs(other.centre - centre) > other.half + half,
      ),
    );
    if (line) taken.push({ centre, half, line });
    return html`
      <a href="#/landmarks/${landmark.id}" tabindex="-1" aria-hidden="true">
        <circle cx=${x} cy=${y} r="6" />
        <text class=${line ? "" : "crowded"} x=${centre} y=${line ?? y - 12} text-anchor="middle">
          ${letters.join("")}
        </text>
      </a>
    `;
  });
  const unplaced = landmarks.length - shown.length;
  return drawing(
    scale,
    marks,
    joined(share(landmarks, total, "landmark"), unplaced && `${unplaced} with no position`),
  );
}

/**
 * A landmark among its photos, to be dragged or moved by the arrow keys.
 * @param {object} props
 * @param {Api["LandmarkView"]} props.landmark
 * @param {Page<Api["PhotoView"]>} props.photos
 * @param {() => (to: Position) => unknown} props.begin At the first move, gives what saves it.
 */
export function Placing({ landmark, photos: { items: photos, total }, begin }) {
  const [moved, setMoved] = useState(/** @type {Position | null} */ (null));
  const save = useRef(/** @type {(to: Position) => unknown} */ (() => {}));
  /** @type {Fetched<Page<Api["Errand"]>>} */
  const { data: errands } = useGet(`v1/coverage?landmark=${landmark.id}`);
  const [own] = placed([landmark]);
  if (!own) return null;
  const { scale, pointOf, positionOf } = projection([own, ...placed(photos)]);
  const { x, y } = pointOf(moved ?? own);

  /** @param {Position} to */
  function move(to) {
    if (!moved) save.current = begin();
    setMoved(to);
  }
  /** @param {PointerEvent & { currentTarget: SVGGraphicsElement }} event */
  function onPointer({ type, currentTarget: pin, pointerId, clientX, clientY }) {
    if (type === "pointerdown") return pin.setPointerCapture(pointerId);
    if (!pin.hasPointerCapture(pointerId)) return;
    const point = new DOMPoint(clientX, clientY).matrixTransform(pin.getScreenCTM()?.inverse());
    move(positionOf(point.x, point.y));
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const way = ARROWS[event.key]?.map((each) => each * (event.shiftKey ? 20 : 4));
    if (!way) return;
    event.preventDefault();
    move(positionOf(x + way[0], y + way[1]));
  }

  const cameras = placed(photos).map((photo) => {
    const at = pointOf(photo);
    return html`
      <g class="camera" transform="translate(${at.x} ${at.y}) rotate(${photo.heading ?? 0})">
        ${
          photo.heading !== null &&
          html`
            <path d="M0 0-11-34h22z" />
          `
        }
        <circle r="3.5" />
      </g>
    `;
  });
  const gaps = (errands?.items ?? []).filter(({ sides }) => sides.length);
  const arcs = gaps.map(
    ({ lack, advice, bearing, sides }) => html`
      <circle
        class="gap ${lack === "thin side" ? "thin" : ""}"
        r="44"
        pathLength="360"
        stroke-dasharray="${45 * sides.length - 4} 360"
        transform="translate(${x} ${y}) rotate(${Number(bearing) - 88 - 22.5 * sides.length})"
      >
        <title>${advice}</title>
      </circle>
    `,
  );
  const pin = html`
    <g
      class="pin"
      tabindex="0"
      role="application"
      aria-label="Its position: move it with the arrow keys"
      onPointerDown=${onPointer}
      onPointerMove=${onPointer}
      onKeyDown=${onKeyDown}
    >
      <circle class="reach" cx=${x} cy=${y} r="27" />
      <circle cx=${x} cy=${y} r="9" />
    </g>
  `;
  const keep = async () => {
    if (moved) await save.current(moved);
    setMoved(null);
  };
  const metres = Math.hypot(x - pointOf(own).x, y - pointOf(own).y) / scale;
  const caption = moved
    ? html`
        <span role="status">Moved ${distance(metres)}</span>
        <span class="actions">
          ${button("Put back", () => setMoved(null))}${button("Save position", keep, "primary")}
        </span>
      `
    : `Placed by ${own.placed_by === "photos" ? "its photos" : "hand"}. Drag it to where the cameras point. ${gaps.length ? "Arcs mark the sides with no photos, or faintly with few. " : ""}${share(photos, total, "photo") || ""}`;
  return drawing(scale, [arcs, cameras, pin], caption);
}
