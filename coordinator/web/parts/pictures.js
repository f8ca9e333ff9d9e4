// Photos. Stored ones need the key, so they are fetched, each once it comes into sight.

import { formOf, persistently, send } from "../core/api.js";
import { html, useEffect, useRef, useState } from "../core/view.js";
import { icon } from "./icons.js";

/**
 * @typedef {{ url: string, width: number, height: number }} Picture The size is the photo's own.
 */

/** It fails for a format that this browser cannot show. @param {Blob} blob */
export async function decoded(blob) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
  await image.decode().catch((error) => {
    URL.revokeObjectURL(image.src);
    throw error;
  });
  return image;
}

/**
 * On white, and reduced if it is larger than this.
 * @param {HTMLImageElement | HTMLCanvasElement | HTMLVideoElement} image @param {number} longestSide
 */
export function drawn(image, longestSide) {
  const sides =
    "videoWidth" in image ? [image.videoWidth, image.videoHeight] : [image.width, image.height];
  const scale = Math.min(longestSide / Math.max(...sides), 1);
  const [width, height] = sides.map((side) => Math.max(Math.round(side * scale), 1));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(context, { imageSmoothingQuality: "high", fillStyle: "white" });
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  return context;
}

/** @param {HTMLCanvasElement} canvas @returns {Promise<File>} */
export const jpegOf = (canvas) =>
  new Promise((resolve, reject) =>
    canvas.toBlob(
      (blob) => (blob ? resolve(new File([blob], "frame.jpg", { type: blob.type })) : reject()),
      "image/jpeg",
      0.9,
    ),
  );

/** @param {Blob} blob */
export const isJpeg = async (blob) =>
  blob.size > 2 && new DataView(await blob.slice(0, 2).arrayBuffer()).getUint16(0) === 0xffd8;

/**
 * Upright, as the server sees it. Browsers agree with it only on JPEG, so it draws the others.
 * @param {File} photo @param {AbortSignal} signal @returns {Promise<Picture>}
 */
export async function pictureOf(photo, signal) {
  const image = (await isJpeg(photo)) && (await decoded(photo).catch(() => null));
  if (image) return { url: image.src, width: image.naturalWidth, height: image.naturalHeight };
  const reply = await send("POST", "v1/photos:draw", { body: formOf({ photo }), signal });
  const [width, height] = `${reply.headers.get("Photo-Size")}`.split("x").map(Number);
  return { url: URL.createObjectURL(reply.content), width, height };
}

/** @param {{ source?: string | File, alt: string }} props */
function Thumbnail({ source, alt }) {
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const [url, setUrl] = useState(/** @type {string | null} */ (""));
  useEffect(() => {
    if (!source || !frame.current) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    const load = async () =>
      source instanceof File
        ? (await pictureOf(source, signal)).url
        : URL.createObjectURL((await send("GET", source, { signal })).content);
    const watcher = new IntersectionObserver(
      async (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        watcher.disconnect();
        const loaded = await persistently(load).catch(() => null);
        signal.addEventListener("abort", () => URL.revokeObjectURL(`${loaded}`));
        setUrl(loaded);
      },
      { rootMargin: "200px" },
    );
    watcher.observe(frame.current);
    return () => {
      watcher.disconnect();
      leaving.abort();
    };
  }, []);
  return html`
    <span class="thumbnail" ref=${frame}>
      ${
        url
          ? html`
              <img src=${url} alt=${alt} />
            `
          : icon(url === null ? "warning" : "photo")
      }
    </span>
  `;
}

/** @param {string | File | undefined} source A file, or the path of an image on the server. */
export const picture = (source, alt = "") => html`
  <${Thumbnail} key=${source} source=${source} alt=${alt} />
`;

/** @param {string | null | undefined} photo An id. */
export const thumbnail = (photo, alt = "") =>
  picture(photo ? `v1/photos/${photo}/thumbnail` : undefined, alt);
