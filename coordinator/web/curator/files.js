// What a dropped folder holds: its photos, their landmarks by the look of it, and what is left.

import { counted } from "../core/words.js";

const BATCH = { files: 200, bytes: 48 * 2 ** 20 };
const HIDDEN = /(^|\/)(\.|__MACOSX\/|@eaDir\/|thumbs\.db$|desktop\.ini$)/i;
const PHOTO = /\.(avif|hei[cf]|hif|jfif|jpe?g?|mpo|png|tiff?|webp)$|(^|\/)[^./]+$/i;
const VIDEO = /\.(3gp|avi|m4v|mkv|mov|mp4|webm)$/i;
const RAW = /\.(3fr|arw|cr[23w]|dcr|dng|erf|iiq|kdc|mos|nef|nrw|orf|pef|raf|rw2|sr[2fw])$/i;
const SIDECAR = /\.(xmp|json)$/i;
const LIVE_ENDING = /(_hevc|\.heic|\.jpe?g)?\.(mov|mp4)$/i;
// The server must know each of these too: see `shared/photos/other_programs.py`.
const TAKEOUT = /^(takeout[^/]*\/)*google (ph|f)oto[^/\s]*\//i;

export const PHOTO_CHOOSER = { multiple: true, accept: "image/*,video/*,.heic,.heif,.xmp" };

/**
 * Its companions go in the same request: its sidecars, and a video that is named after it.
 * @typedef {Dropped & { companions?: Dropped[] }} Photo
 */

/** @template T @param {T[]} things @param {(thing: T) => string} keyOf */
export function grouped(things, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const thing of things) {
    const key = keyOf(thing);
    if (!groups.get(key)?.push(thing)) groups.set(key, [thing]);
  }
  return groups;
}

/** @param {Dropped} entry */
const stemOf = ({ path }) => path.replace(/\.[^/]*$/, "");

/** What a Live Photo's still and its video have in common. @param {Dropped} entry */
const liveNameOf = ({ path }) =>
  path.replace(LIVE_ENDING.test(path) ? LIVE_ENDING : /\.[^./]*$/, "").toLowerCase();

/** @param {Dropped[]} dropped */
export function sortOut(dropped) {
  const files = dropped.filter(({ path }) => !HIDDEN.test(path));
  const sidecars = grouped(
    files.filter(({ path }) => SIDECAR.test(path)),
    stemOf,
  );
  // Only its length tells a Live Photo's video from one with a poster, and the server reads that.
  const stills = new Set(files.filter(({ path }) => PHOTO.test(path)).map(liveNameOf));
  const isPaired = (/** @type {Dropped} */ it) =>
    LIVE_ENDING.test(it.path) && stills.has(liveNameOf(it));
  const videos = grouped(files.filter(isPaired), liveNameOf);
  /** @type {Photo[]} */
  const photos = files
    .filter((it) => PHOTO.test(it.path) || (VIDEO.test(it.path) && !isPaired(it)))
    .map((entry) => ({
      ...entry,
      companions: [sidecars.get(stemOf(entry)) ?? [], videos.get(liveNameOf(entry)) ?? []].flat(),
    }));
  const taken = new Set(withCompanions(photos).map((it) => it.path));
  const left = files.filter(({ path }) => !taken.has(path));
  const raw = left.filter(({ path }) => RAW.test(path)).length;
  const skipped = [
    raw && `${counted(raw, "raw file")} will be skipped: export them as JPEG.`,
    left.length - raw &&
      `${counted(left.length - raw, "file")} with no photo to add will be skipped.`,
  ]
    .filter(Boolean)
    .join(" ");
  if (!photos.length) throw new Error(`There are no photos in that. ${skipped}`.trim());
  return { photos, skipped };
}

/**
 * The folder at this depth that holds a photo, or "".
 * @param {Dropped} entry
 * @param {number} depth
 */
export const folderAt = ({ path }, depth) => path.split("/").slice(0, -1)[depth] ?? "";

/** How many folders a Google Takeout puts above a photo's album, or 0. @param {Dropped} entry */
export const takeoutDepth = ({ path }) => (TAKEOUT.exec(path)?.[0] ?? "").split("/").length - 1;

/**
 * A lone folder that holds mostly folders is a collection, not a landmark.
 * @param {Dropped[]} photos
 */
export function guessDepth(photos) {
  if (photos.every(takeoutDepth)) return takeoutDepth(photos[0]);
  const isLone = photos.every((photo) => folderAt(photo, 0) === folderAt(photos[0], 0));
  return Number(isLone && photos.filter((photo) => folderAt(photo, 1)).length > photos.length / 2);
}

/** @param {Dropped[]} files */
const bytesOf = (files) => files.reduce((sum, { file }) => sum + file.size, 0);

/** @param {Photo[]} photos */
export function batchesOf(photos) {
  /** @type {Photo[][]} */
  const batches = [];
  let [files, bytes] = [Infinity, Infinity];
  for (const photo of photos) {
    const own = withCompanions([photo]);
    if (files + own.length > BATCH.files || bytes + bytesOf(own) > BATCH.bytes) {
      batches.push([]);
      [files, bytes] = [0, 0];
    }
    batches.at(-1)?.push(photo);
    [files, bytes] = [files + own.length, bytes + bytesOf(own)];
  }
  return batches;
}

/** @param {Photo[]} photos */
export const withCompanions = (photos) => [
  ...photos,
  ...new Set(photos.flatMap((photo) => photo.companions ?? [])),
];
