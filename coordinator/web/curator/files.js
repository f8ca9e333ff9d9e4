// What a dropped folder holds: its photos, their landmarks by the look of it, and what is left.

import { counted } from "../core/words.js";

const BATCH = { files: 200, bytes: 48 * 2 ** 20 };
const HIDDEN = /(^|\/)(\.|__MACOSX\/|@eaDir\/|thumbs\.db$|desktop\.ini$)/i;
const PHOTO = /\.(avif|hei[cf]|hif|jfif|jpe?g?|mpo|png|tiff?|webp)$|(^|\/)[^./]+$/i;
const VIDEO = /\.(3gp|avi|m4v|mkv|mov|mp4|webm)$/i;
const RAW = /\.(3fr|arw|cr[23w]|dcr|dng|erf|iiq|kdc|mos|nef|nrw|orf|pef|raf|rw2|sr[2fw])$/i;
const SIDECAR = /\.(xmp|json)$/i;

export const PHOTO_CHOOSER = { multiple: true, accept: "image/*,video/*,.heic,.heif,.xmp" };

/** @typedef {Dropped & { sidecars?: Dropped[] }} Photo */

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

/** @param {Dropped[]} dropped */
export function sortOut(dropped) {
  const files = dropped.filter(({ path }) => !HIDDEN.test(path));
  const sidecars = grouped(
    files.filter(({ path }) => SIDECAR.test(path)),
    stemOf,
  );
  // A video by a photo's name is the moment around it.
  const stills = new Set(files.filter(({ path }) => PHOTO.test(path)).map(stemOf));
  /** @type {Photo[]} */
  const photos = files
    .filter((it) => PHOTO.test(it.path) || (VIDEO.test(it.path) && !stills.has(stemOf(it))))
    .map((entry) => ({ ...entry, sidecars: sidecars.get(stemOf(entry)) }));
  const taken = new Set(photos.flatMap((it) => [it, ...(it.sidecars ?? [])]).map((it) => it.path));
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

/**
 * A lone folder that holds mostly folders is a collection, not a landmark.
 * @param {Dropped[]} photos
 */
export function guessDepth(photos) {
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
    const own = withSidecars([photo]);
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
export const withSidecars = (photos) => [
  ...photos,
  ...new Set(photos.flatMap((photo) => photo.sidecars ?? [])),
];
