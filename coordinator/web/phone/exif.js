// A photo's tags, in its bytes: carried over to a reduced copy, or with the position wiped out.

const [APP1, START_OF_SCAN, END_OF_IMAGE, EXIF] = [0xffe1, 0xffda, 0xd9, 0x45786966];
const [ORIENTATION, GPS] = [0x0112, 0x8825];
const TIFF_START = 10;
const TYPE_BYTES = [0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8];
// What may hold a position, in any container: a block of EXIF, or XMP.
const TAG_BLOCKS = /II\*\0|MM\0\*|<rdf:RDF.*?<\/rdf:RDF>/gs;

/** @param {DataView} tiff From a block's byte-order mark on. */
function tagsIn(tiff) {
  const little = tiff.getUint8(0) === 0x49;
  /** @param {number} pointer Where the directory's own offset stands. */
  const entries = (pointer) => {
    const start = tiff.getUint32(pointer, little);
    return Array.from({ length: tiff.getUint16(start, little) }, (_, at) => start + 2 + 12 * at);
  };
  /** @param {number} tag */
  const find = (tag) => entries(4).find((entry) => tiff.getUint16(entry, little) === tag);
  return { little, entries, find };
}

/** Where each segment before the pixels starts, and last where those do. @param {DataView} jpeg */
function segmentsOf(jpeg) {
  const starts = [2];
  for (let at = 2; jpeg.getUint16(at) !== START_OF_SCAN; starts.push(at)) {
    at += 2 + jpeg.getUint16(at + 2);
  }
  return starts;
}

/** A browser would paint over what is missing. @param {ArrayBuffer} jpeg */
export function isCutShort(jpeg) {
  const pixels = new Uint8Array(jpeg, segmentsOf(new DataView(jpeg)).at(-1));
  return !pixels.some((byte, at) => byte === 0xff && pixels[at + 1] === END_OF_IMAGE);
}

/**
 * `upright` with the EXIF of a JPEG. It throws if that is damaged.
 * @param {ArrayBuffer} jpeg
 * @param {Blob} upright
 */
export function withExifOf(jpeg, upright) {
  const view = new DataView(jpeg);
  for (const at of segmentsOf(view)) {
    if (view.getUint16(at) !== APP1 || view.getUint32(at + 4) !== EXIF) continue;
    const segment = jpeg.slice(at, at + 2 + view.getUint16(at + 2));
    const tiff = new DataView(segment, TIFF_START);
    const { little, find } = tagsIn(tiff);
    const entry = find(ORIENTATION);
    if (entry) tiff.setUint16(entry + 8, 1, little);
    return new Blob([upright.slice(0, 2), segment, upright.slice(2)]);
  }
  return upright;
}

/** In place, so that every offset in the file stays right. @param {ArrayBuffer} photo */
export function wipePosition(photo) {
  const bytes = new Uint8Array(photo);
  for (const { 0: found, index } of new TextDecoder("latin1").decode(photo).matchAll(TAG_BLOCKS)) {
    if (found.startsWith("<")) bytes.fill(0x20, index, index + found.length);
    else wipeGps(new DataView(photo, index), bytes.subarray(index));
  }
}

/** @param {DataView} tiff @param {Uint8Array} bytes The same ones. */
function wipeGps(tiff, bytes) {
  try {
    const { little, entries, find } = tagsIn(tiff);
    const pointer = find(GPS);
    // Pixels can look like a block by chance, but not like this entry: one long number.
    if (!pointer || tiff.getUint32(pointer + 4, little) !== 1) return;
    for (const entry of entries(pointer + 8)) {
      const size =
        TYPE_BYTES[tiff.getUint16(entry + 2, little)] * tiff.getUint32(entry + 4, little);
      const value = tiff.getUint32(entry + 8, little);
      if (size > 4) bytes.fill(0, value, value + size);
      bytes.fill(0, entry, entry + 12);
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}
