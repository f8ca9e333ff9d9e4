// A camera's frames, and the choice of those that are worth sending.

import { pause } from "../core/view.js";
import { drawn } from "../parts/pictures.js";

const SENT_SIDE = 960;
const [COARSE, FINE] = [24, 240];
// Mean differences between two coarse frames, in levels of 255.
const [STEADY, SAME_SCENE] = [7, 18];
const LOOK_MS = 150;
const LOOKS = 4;

/** @param {HTMLCanvasElement} frame @param {number} side */
function greens(frame, side) {
  const context = drawn(frame, side);
  const { data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  return data.filter((_, at) => at % 4 === 1);
}

/** @param {Uint8ClampedArray} one @param {Uint8ClampedArray} other */
const apart = (one, other) =>
  one.reduce((sum, value, at) => sum + Math.abs(value - (other[at] ?? value)), 0) / one.length;

/** @param {HTMLVideoElement} video */
export const frameOf = (video) => drawn(video, SENT_SIDE).canvas;

/** @param {HTMLCanvasElement} one @param {HTMLCanvasElement} other */
export const isSameScene = (one, other) =>
  apart(greens(one, COARSE), greens(other, COARSE)) < SAME_SCENE;

/**
 * The sharpest of a few frames in a row between which the camera hardly moved.
 * @param {HTMLVideoElement} video @param {AbortSignal} signal
 */
export async function steadyFrame(video, signal) {
  /** @type {{ frame: HTMLCanvasElement, coarse: Uint8ClampedArray, sharpness: number }[]} */
  let run = [];
  while (run.length < LOOKS) {
    await pause(LOOK_MS);
    signal.throwIfAborted();
    const frame = frameOf(video);
    const [coarse, fine] = [greens(frame, COARSE), greens(frame, FINE)];
    if (run.length && apart(coarse, run[run.length - 1].coarse) > STEADY) run = [];
    run.push({ frame, coarse, sharpness: apart(fine, fine.subarray(1)) });
  }
  return run.reduce((best, it) => (it.sharpness > best.sharpness ? it : best)).frame;
}
