// Gives the page's own files from what was saved, where the network does not. See saved.js.

const PATIENCE_MS = 3000;
// A page loads in several rounds. On a network that only seems to work, one wait is enough.
const DISTRUST_MS = 20_000;

const ROOT = new URL("./", location.href).pathname;
let failedAt = 0;

/** @param {string} name */
async function savedCopy(name) {
  const cache = await caches.open(`viewcone ${ROOT}`);
  /** @type {import("./saved.js").Saved | undefined} */
  const saved = await (await cache.match("saved/index"))?.json();
  if (saved && name === "page/phrases") return Response.json(saved.phrases);
  const file = saved?.page.find((it) => it.name === name);
  return file && cache.match(`saved/${file.sha256}`);
}

/** @param {Request} request @param {string} name */
async function reply(request, name) {
  const copy = await savedCopy(name);
  if (!copy) return fetch(request);
  // The runtime is large, and was saved with the pack that it runs.
  if (name.startsWith("page/vendor/ort.") || Date.now() < failedAt + DISTRUST_MS) return copy;
  /** @type {Response | null} */
  const fresh = await Promise.race([
    fetch(request).catch(() => null),
    new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, null)),
  ]);
  if (fresh && fresh.status < 500) return fresh;
  failedAt = Date.now();
  return copy;
}

/** @type {any} The types at hand are a page's. */
const worker = self;
worker.oninstall = () => worker.skipWaiting();
worker.onactivate = (/** @type {any} */ event) => event.waitUntil(worker.clients.claim());
worker.onfetch = (/** @type {any} */ event) => {
  const { pathname, search } = new URL(event.request.url);
  const name = pathname.slice(ROOT.length) || "page/index.html";
  if (name.startsWith("page/") && search !== "?new") event.respondWith(reply(event.request, name));
};
