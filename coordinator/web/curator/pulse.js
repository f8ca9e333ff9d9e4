// One small reading, over and over, tells a curator's tab of any change, whoever made it.

import { get } from "../core/api.js";
import { refresh } from "../core/data.js";
import { shared } from "../core/view.js";
import { counted } from "../core/words.js";

const [BUSY_MS, IDLE_MS] = [800, 3000];

export const overview = shared(/** @type {Api["Overview"] | null} */ (null));
export const isCutOff = shared(false);

let [timer, turns, isWatching] = [0, 0, false];

/** Look now, and read the screen anew if anything has changed, or with `always`. */
export async function look(always = false) {
  clearTimeout(timer);
  const [turn, before] = [++turns, overview.get()];
  const screen = always && refresh();
  /** @type {Api["Overview"] | null} */
  const now = await get("v1/overview").catch(() => null);
  if (turn === turns && isWatching) {
    if (!always && now && (isCutOff.get() || (before && now.version !== before.version))) refresh();
    isCutOff.set(!now);
    if (now) overview.set(now);
    if (!document.hidden) timer = setTimeout(look, now?.running.length === 0 ? IDLE_MS : BUSY_MS);
  }
  await screen;
}

export function watch() {
  const onReturn = () => document.hidden || look(true);
  isWatching = true;
  document.addEventListener("visibilitychange", onReturn);
  look();
  return () => {
    isWatching = false;
    document.removeEventListener("visibilitychange", onReturn);
    clearTimeout(timer);
  };
}

export const undoWindow = () =>
  `You can undo this for ${counted(overview.get()?.undo_days ?? 0, "day")}.`;
