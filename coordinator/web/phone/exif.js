// Carrying a JPEG's EXIF over to its reduced copy, so that the server reads the same tags.

const APP1 = 0xffe1;
const START_OF_SCAN = 0xffda;
const EXIF = 0x45786966;
const ORIENTATION = 0x0112;
const TIFF_START = 10;

export const isJpeg = (bytes) =>
  bytes.byteLength > 2 && new DataView(bytes).getUint16(0) === 0xffd8;

function exifSegment(bytes) {
  const view = new DataView(bytes);
  for (let at = 2; view.getUint16(at) !== START_OF_SCAN; at += 2 + view.getUint16(at + 2)) {
    if (view.getUint16(at) === APP1 && view.getUint32(at + 4) === EXIF) {
      return bytes.slice(at, at + 2 + view.getUint16(at + 2));
    }
  }
  return null;
}

function markUpright(segment) {
  const tiff = new DataView(segment, TIFF_START);
  const littleEndian = tiff.getUint8(0) === 0x49;
  const directory = tiff.getUint32(4, littleEndian);
  for (let index = 0; index < tiff.getUint16(directory, littleEndian); index++) {
    const entry = directory + 2 + 12 * index;
    if (tiff.getUint16(entry, littleEndian) === ORIENTATION)
      tiff.setUint16(entry + 8, 1, littleEndian);
  }
}

/** `upright` with the EXIF of `original`. It throws if that is damaged. */
export function withExifOf(original, upright) {
  const segment = exifSegment(original);
  if (!segment) return upright;
  markUpright(segment);
  return new Blob([upright.slice(0, 2), segment, upright.slice(2)], { type: "image/jpeg" });
}
