// One small reading, over and over, tells a curator's tab of any change, whoever made it.

import { get } from "../core/api.js";
import { refresh } from "../core/data.js";
import { shared } from "../core/view.js";
import { counted } from "../core/words.js";

const [BUSY_MS, IDLE_MS] = [800, 3000];
const ALL = /^(?!v1\/me$)/; // whose key it is cannot change
// The overview's version does not vouch for these, so they are read each time.
const RESTLESS = /^v1\/(inbox|keys|field|jobs|audit)/;

export const overview = shared(/** @type {Api["Overview"] | null} */ (null));

let [timer, turns, isWatching] = [0, 0, false];

/** Look now, and read the screen anew if anything has changed, or with `always`. */
export async function look(always = false) {
  if (!isWatching) return;
  clearTimeout(timer);
  const [turn, before] = [++turns, overview.get()];
  /** @type {Api["Overview"] | null} */
  const now = await get("v1/overview").catch(() => null);
  const isLatest = () => turn === turns && isWatching;
  if (now && isLatest()) overview.set(now);
  // After the overview, so that the screen is at least as new as its version.
  if (always || now) await refresh(always || now?.version !== before?.version ? ALL : RESTLESS);
  if (isLatest() && !document.hidden)
    timer = setTimeout(look, now?.running.length === 0 ? IDLE_MS : BUSY_MS);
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
