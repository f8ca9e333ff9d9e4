import { el } from "../parts/dom.js";
import { pictureOf } from "../parts/thumbnail.js";
import { isJpeg, withExifOf } from "./exif.js";

const LONGEST_SIDE = 1280;

/**
 * A JPEG, small enough to send over a slow connection and with its tags intact.
 * Other formats, and a JPEG that cannot be taken apart, go as they are: the server reads more.
 */
export async function reduced(file) {
  try {
    const original = await file.arrayBuffer();
    if (!isJpeg(original)) return file;
    const picture = await pictureOf(file);
    const scale = LONGEST_SIDE / Math.max(picture.naturalWidth, picture.naturalHeight);
    if (scale >= 1) return file;
    const width = Math.round(picture.naturalWidth * scale);
    const height = Math.round(picture.naturalHeight * scale);
    const canvas = el("canvas", { width, height });
    const context = canvas.getContext("2d");
    context.imageSmoothingQuality = "high";
    context.drawImage(picture, 0, 0, width, height);
    const upright = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.88));
    return new File([withExifOf(original, upright)], file.name);
  } catch {
    return file;
  }
}
