// What this phone keeps: a pack, and the page itself. Files go by their hashes, and one index that
// is written last says which count. So an update fetches only what is new, and one that is cut off
// leaves the old index whole.

import { Failure, get, keysEnd, send, withQuery } from "../core/api.js";
import { t, wantedLanguages } from "../core/language.js";
import { pause, shared } from "../core/view.js";

const NAME = `viewcone ${new URL("./", location.href).pathname}`;
const INDEX = "saved/index";
const LOOK_EVERY_MS = 600_000;
const BUILDING_MS = 300_000;

/**
 * @typedef {object} Saved
 * @property {string} key The end of the one that it was saved with.
 * @property {Api["Key"]} me
 * @property {Api["PackIndex"]} pack
 * @property {Api["PackFile"][]} page
 * @property {unknown} phrases
 */

export const canSave = "caches" in self && "serviceWorker" in navigator && "locks" in navigator;

const cache = () => caches.open(NAME);
/** @param {Api["PackFile"]} file */
const placeOf = (file) => new URL(`saved/${file.sha256}`, location.href).href;

/** @returns {Promise<Saved | null>} */
const stored = async () =>
  canSave ? ((await caches.match(INDEX, { cacheName: NAME }))?.json() ?? null) : null;

const index = shared(await stored().catch(() => null));

/** What was saved with the key in use. */
export const saved = () => (index.get()?.key === keysEnd() ? index.get() : null);

export function useSaved() {
  index.use();
  return saved();
}

/** As another tab may have updated it. */
export async function reread() {
  const now = await stored();
  if (JSON.stringify(now) !== JSON.stringify(index.get())) index.set(now);
  return saved();
}

/** @param {Api["PackIndex"]} pack @param {string | null} name */
export async function savedFile(pack, name) {
  const file = pack.files.find((it) => it.name === name);
  return file && (await (await cache()).match(placeOf(file)))?.blob();
}

/** What the server has now. @returns {Promise<Saved>} */
export async function latest() {
  const [key, language] = [keysEnd(), wantedLanguages()];
  const [me, { content }, page, phrases] = await Promise.all([
    get("v1/me"),
    send("GET", withQuery("v1/pack", { language }), { patience: BUILDING_MS }),
    get("page/files"),
    get(withQuery("page/phrases", { language })),
  ]);
  return { key, me, pack: JSON.parse(await content.text()), page, phrases };
}

/** @param {Saved} wanted */
export async function missingOf({ pack, page }) {
  const held = new Set((await (await cache()).keys()).map(({ url }) => url));
  return [...page, ...pack.files].filter((file) => !held.has(placeOf(file)));
}

/** @param {Api["PackFile"][]} files */
export const sizeOf = (files) => files.reduce((sum, file) => sum + file.bytes, 0);

/** @param {Saved} wanted @param {Api["PackFile"]} file @param {import("../core/api.js").Options} options */
async function download(wanted, file, options) {
  // With a query, as the service worker would answer a plain name with the old file.
  const path = wanted.page.includes(file) ? `${file.name}?new` : `v1/pack/${file.sha256}`;
  const { content, headers } = await send("GET", path, { ...options, expected: file.bytes });
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", await content.arrayBuffer()));
  if ([...hash].map((it) => it.toString(16).padStart(2, "0")).join("") !== file.sha256) {
    throw new Failure(t("The download was damaged. Try again."), 404);
  }
  await (await cache()).put(placeOf(file), new Response(content, { headers }));
}

/**
 * @param {AbortSignal} [signal]
 * @param {(done: number, total: number) => void} [onProgress]
 */
async function bringUpToDate(signal, onProgress) {
  const wanted = await latest();
  const missing = await missingOf(wanted);
  let done = 0;
  const onBytes = (/** @type {number} */ bytes) => onProgress?.(done + bytes, sizeOf(missing));
  for (let next = 0; next < missing.length;) {
    try {
      await download(wanted, missing[next], { signal, onBytes });
      done += missing[next++].bytes;
    } catch (error) {
      if (!(error instanceof Failure && error.status === 429)) throw error;
      await pause(5000); // a large pack has more pictures than a minute's requests
    }
  }
  await navigator.serviceWorker.register("service-worker.js");
  await navigator.serviceWorker.ready;
  const files = await cache();
  await files.put(INDEX, Response.json(wanted));
  const kept = new Set([...wanted.page, ...wanted.pack.files].map(placeOf));
  for (const { url } of await files.keys()) {
    if (!kept.has(url) && !url.endsWith(INDEX)) await files.delete(url);
  }
  await reread();
}

/** @param {Parameters<typeof bringUpToDate>} how */
export async function save(...how) {
  navigator.storage.persist?.();
  await navigator.locks.request(NAME, { signal: how[0] }, () => bringUpToDate(...how));
}

async function removeAll() {
  await caches.delete(NAME);
  await (await navigator.serviceWorker.getRegistration())?.unregister();
  index.set(null);
}

export const remove = () => navigator.locks.request(NAME, removeAll);

/** A pack that the server no longer gives is deleted. Any other failure leaves the old one. */
const update = () =>
  navigator.locks.request(NAME, { ifAvailable: true }, async (lock) => {
    if (!(lock && (await reread()))) return;
    await bringUpToDate().catch((error) =>
      [401, 403, 409].includes(error.status) ? removeAll() : undefined,
    );
  });

export function keepUpToDate() {
  if (!canSave) return;
  addEventListener("online", update);
  setInterval(update, LOOK_EVERY_MS);
  update();
}
