// Reference photos. They need the key, so they are fetched, each once it comes into sight.

import { send } from "../api.js";
import { el } from "./dom.js";
import { icon } from "./icons.js";

const watcher = new IntersectionObserver(
  (entries) =>
    entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => load(target)),
  { rootMargin: "300px" },
);

async function load(frame) {
  watcher.unobserve(frame);
  try {
    const reply = await send("GET", `v1/photos/${frame.dataset.photo}/thumbnail`);
    frame.replaceChildren(await pictureOf(await reply.blob(), frame.dataset.alt));
  } catch {
    frame.replaceChildren(icon("warning"));
  }
}

/** A loaded image. It fails for a format that this browser cannot show. */
export async function pictureOf(blob, alt) {
  const image = el("img", { alt, src: URL.createObjectURL(blob) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

export function thumbnail(photoId, alt = "") {
  const frame = el("span.thumbnail", { "data-photo": photoId, "data-alt": alt }, icon("photo"));
  if (photoId) watcher.observe(frame);
  return frame;
}
