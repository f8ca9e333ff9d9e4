// What is sent of a visitor's photo: small enough for a slow connection, and no more than allowed.

import { decoded, drawn, isJpeg, jpegOf } from "../parts/pictures.js";
import { isCutShort, wipePosition, withExifOf } from "./exif.js";

const LONGEST_SIDE = 1280;

/** An upright JPEG with no tags. @param {File} file @returns {Promise<Blob>} */
async function redrawn(file) {
  const image = await decoded(file);
  URL.revokeObjectURL(image.src);
  return jpegOf(drawn(image, LONGEST_SIDE).canvas);
}

/**
 * What this browser cannot take apart goes whole: the server reads more.
 * @param {File} file
 * @param {boolean} withPosition
 */
export async function prepared(file, withPosition) {
  const bytes = await file.arrayBuffer();
  // A PNG's checksums would not survive a wipe, and its text may be packed.
  const isPng = new TextDecoder().decode(bytes.slice(1, 4)) === "PNG";
  if ((await isJpeg(file)) || (isPng && !withPosition)) {
    const copy = await redrawn(file)
      .then((upright) => {
        if (!isPng && isCutShort(bytes)) return null;
        return withPosition ? withExifOf(bytes, upright) : upright;
      })
      .catch(() => null);
    if (copy) return new File([copy], file.name);
  }
  if (!withPosition) wipePosition(bytes);
  return new File([bytes], file.name);
}
