// Ticked photos. A tick lasts only while its photo is on the screen, and filed as it was.

import { get, withQuery } from "../core/api.js";
import { useEffect, useRef, useState } from "../core/view.js";

/** @typedef {Api["PhotoView"]} Photo */
/**
 * @typedef {object} Ticks
 * @property {Photo[]} photos
 * @property {string} [list] After "Select all", the list that they may lie on any page of.
 */

/** @param {Photo[]} photos */
const filings = (photos) => new Map(photos.map((it) => [it.id, it.landmark_id]));

/** @param {Photo[]} ticked @param {Photo[]} now @param {boolean} [orElsewhere] */
function unmoved(ticked, now, orElsewhere) {
  const filed = filings(now);
  return ticked.filter((it) =>
    filed.has(it.id) ? filed.get(it.id) === it.landmark_id : orElsewhere,
  );
}

/**
 * What a click is on: one photo, or with Shift all from the one that was clicked last.
 * @param {string[]} ids @param {{ current: string }} anchor @param {string} id @param {MouseEvent} click
 */
export function rangeOf(ids, anchor, id, { shiftKey }) {
  const ends = [id, shiftKey && ids.includes(anchor.current) ? anchor.current : id];
  const [first, last] = ends.map((end) => ids.indexOf(end)).sort((a, b) => a - b);
  anchor.current = id;
  return ids.slice(first, last + 1);
}

/** @param {string} path @param {Attributes} query */
async function everyPhoto(path, query) {
  const photos = [];
  for (let offset = /** @type {number | null} */ (0); offset !== null;) {
    /** @type {Page<Photo>} */
    const page = await get(withQuery(path, { ...query, offset, limit: 1000 }));
    photos.push(...page.items);
    offset = page.next_offset;
  }
  return photos;
}

/** @param {Page<Photo> | undefined} page What is on show. @param {string} path @param {Attributes} query */
export function useSelection(page, path, query) {
  const [ticks, setTicks] = useState(/** @type {Ticks} */ ({ photos: [] }));
  const [anchor, shown, list] = [useRef(""), page?.items ?? [], withQuery(path, query)];
  const isWhole = ticks.list === list;
  const chosen = ticks.list && !isWhole ? [] : unmoved(ticks.photos, shown, isWhole);
  const ticked = filings(chosen);
  /** @param {Photo[]} photos */
  const keep = (photos) => setTicks({ photos, list: isWhole && photos.length ? list : undefined });
  useEffect(() => {
    // For good, or an undo would bring a photo back with its tick.
    if (chosen.length < ticks.photos.length) keep(chosen);
    if (!isWhole) return;
    everyPhoto(path, query).then(
      (now) =>
        setTicks((it) => (it.list === list ? { list, photos: unmoved(it.photos, now) } : it)),
      () => {}, // the server still refuses what has moved
    );
  }, [page, list]);

  /** @param {string} id @param {MouseEvent} click */
  function toggle(id, click) {
    const ids = rangeOf(
      shown.map((it) => it.id),
      anchor,
      id,
      click,
    );
    const others = chosen.filter((photo) => !ids.includes(photo.id));
    keep(ticked.has(id) ? others : [...others, ...shown.filter((it) => ids.includes(it.id))]);
  }

  const selectAll = async () => setTicks({ photos: await everyPhoto(path, query), list });
  return { chosen, ticked, toggle, selectAll, clear: () => keep([]) };
}
