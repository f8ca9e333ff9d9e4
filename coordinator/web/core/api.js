// Calls to the server. Each ends in time, and fails in words that anyone can act on.

import { language, t } from "./language.js";
import { pause, shared } from "./view.js";

const PATIENCE_MS = 30_000;
const SLOWEST_BYTES_A_MS = 10;
export const RETRY_MS = 1500;

/** The key in use, and whether the server has refused it. */
export const credentials = shared({ key: "", refused: false });

/** What is stored for a key goes by this, which gives too little of it away to use. */
export const keysEnd = () => credentials.get().key.slice(-6);

/** Whether the latest request went without a reply. */
export const isCutOff = shared(false);

/** The changes that have yet to get through, each with what hinders it once something has. */
export const unsent = shared(/** @type {{ stop: AbortController, hindrance?: Error }[]} */ ([]));

addEventListener("beforeunload", (event) => unsent.get().length && event.preventDefault());

export class Failure extends Error {
  /** @param {string} message @param {number} status 0 if no reply came */
  constructor(message, status) {
    super(message);
    this.status = status;
    /** The same request may well work in a moment. */
    this.isPassing = [0, 408, 429, 502, 503, 504].includes(status);
  }
}

/**
 * @typedef {object} Options
 * @property {object} [body] A form, or else what is sent as JSON.
 * @property {string | null} [version] What the page showed. The server refuses a stale change.
 * @property {AbortSignal} [signal]
 * @property {string} [key]
 * @property {string} [attempt] The same for each repeat of one change.
 * @property {number} [patience] In milliseconds.
 * @property {number} [expected] The reply's size, if it is large.
 * @property {(bytes: number) => void} [onBytes] Told how much of the reply has come.
 */

/** @param {string} method @param {string} path @param {Options} options */
export async function send(method, path, options = {}) {
  const { body, version, signal, key = credentials.get().key, patience = PATIENCE_MS } = options;
  const headers = new Headers({ Authorization: `Bearer ${key}` });
  if (version) headers.set("If-Match", `"${version}"`);
  if (options.attempt) headers.set("Idempotency-Key", options.attempt);
  const isForm = body instanceof FormData;
  if (body && !isForm) headers.set("Content-Type", "application/json");
  const sizes = isForm ? [...body.values()].map((it) => (it instanceof File ? it.size : 0)) : [];
  const limit = new AbortController();
  const timer = setTimeout(
    () => limit.abort(),
    [...sizes, options.expected ?? 0].reduce(
      (time, size) => time + size / SLOWEST_BYTES_A_MS,
      patience,
    ),
  );
  signal?.addEventListener("abort", () => limit.abort(), { signal: limit.signal });
  let reply, content;
  try {
    signal?.throwIfAborted();
    const sent = isForm ? body : JSON.stringify(body);
    reply = await fetch(path, { method, headers, body: sent, signal: limit.signal });
    content = await (options.onBytes ? watched(reply, options.onBytes) : reply).blob();
  } catch {
    signal?.throwIfAborted();
    throw noReply(
      limit.signal.aborted
        ? t("The server is taking too long. Check the connection.")
        : t("The server cannot be reached. Check the connection."),
    );
  } finally {
    clearTimeout(timer);
  }
  const { ok, status } = reply;
  const message = !ok && (await parsed(content).catch(() => null))?.error?.message;
  if (isCutOff.get() && (ok || message)) isCutOff.set(false);
  if (ok) return { content, headers: reply.headers };
  // A proxy answers in its own words.
  if (!message && status === 413) throw new Failure(t("That is too large to send."), status);
  if (!message) throw noReply(t("The server is not answering just now."));
  // After signing out, a screen's last reading may go with no key. That refuses nothing.
  if (status === 401 && key && key === credentials.get().key) {
    credentials.set({ key, refused: true });
  }
  throw refusal(message, status);
}

/** @param {Response} reply @param {(bytes: number) => void} onBytes */
function watched(reply, onBytes) {
  let bytes = 0;
  const counter = new TransformStream({
    transform(chunk, onward) {
      bytes += chunk.length;
      onBytes(bytes);
      onward.enqueue(chunk);
    },
  });
  return new Response(reply.body?.pipeThrough(counter));
}

/** @param {string} message */
function noReply(message) {
  isCutOff.set(true);
  return new Failure(message, 0);
}

/** The server speaks English, so others get the gist. @param {string} message */
export function refusal(message, status = 400) {
  if (/cut short or damaged/.test(message)) {
    return new Failure(t("The photo's file is cut off or damaged."), status);
  }
  if (language().startsWith("en")) return new Failure(message, status);
  /** @type {Record<number, string>} */
  const gists = {
    400: t("That file cannot be read as a photo."),
    413: t("That is too large to send."),
    429: t("The server is busy. Try again in a moment."),
  };
  return new Failure(gists[status] ?? t("The server could not do that."), status);
}

/** @param {Blob} content */
async function parsed(content) {
  try {
    return JSON.parse(await content.text());
  } catch {
    throw noReply(t("Something else answered. If this Wi-Fi has a sign-in page, use it."));
  }
}

/** @param {Parameters<typeof send>} request */
export const call = async (...request) => parsed((await send(...request)).content);

/** @param {string} path */
export const get = (path) => call("GET", path);

/** @param {string} path @param {object} [body] @param {Options} [options] */
export const post = (path, body, options) => call("POST", path, { body, ...options });

/** @param {Attributes} fields */
const given = (fields) =>
  Object.entries(fields)
    .flatMap(([name, value]) => [value].flat().map((each) => ({ name, value: each })))
    .filter(({ value }) => value !== null && value !== undefined && value !== "");

/** @param {string} path @param {Attributes} fields */
export const withQuery = (path, fields) =>
  `${path}?${new URLSearchParams(given(fields).map(({ name, value }) => [name, `${value}`]))}`;

/** @param {Attributes} fields @param {Dropped[]} photos */
export function formOf(fields, photos = []) {
  const form = new FormData();
  for (const { name, value } of given(fields)) {
    form.append(name, value instanceof Blob ? value : `${value}`);
  }
  for (const { path, file } of photos) form.append("photos", file, path);
  return form;
}

/**
 * Ask again through any outage. Only for requests that are harmless to repeat.
 * @template T
 * @param {() => Promise<T>} request
 * @param {(hindrance: Failure) => void} [onHindrance]
 * @returns {Promise<T>}
 */
export async function persistently(request, onHindrance) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof Failure && error.isPassing)) throw error;
      onHindrance?.(error);
      await pause(RETRY_MS);
    }
  }
}

/**
 * Send a change until its reply comes, even after signing out. The server makes it once.
 * @param {Parameters<typeof send>} request
 * @returns {Promise<{ reply: any, headers: Headers }>}
 */
export async function insist(...[method, path, options]) {
  /** @type {{ stop: AbortController, hindrance?: Error }} */
  const sending = { stop: new AbortController() };
  options?.signal?.throwIfAborted();
  options?.signal?.addEventListener("abort", () => sending.stop.abort());
  const { signal } = sending.stop;
  const release = () => unsent.set(unsent.get().filter((each) => each !== sending));
  signal.addEventListener("abort", release);
  const attempt = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const fixed = { ...options, key: credentials.get().key, attempt, signal };
  unsent.set([...unsent.get(), sending]);
  return persistently(
    async () => {
      const { content, headers } = await send(method, path, fixed);
      return { reply: await parsed(content), headers };
    },
    (hindrance) => {
      sending.hindrance = hindrance;
      unsent.set([...unsent.get()]);
    },
  ).finally(release);
}

/**
 * A job's result, once it has ended. An ending with none is an error.
 * @param {Api["JobDetail"]} job
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function resultOf(job, signal) {
  const { key } = credentials.get();
  while (!job.ended_at) {
    await pause(400);
    job = await persistently(() => call("GET", `v1/jobs/${job.id}`, { signal, key }));
  }
  // Whoever cancelled it needs no telling.
  if (job.state === "cancelled") throw new DOMException("it was cancelled", "AbortError");
  if (!job.result) throw refusal(`${job.error}`, 500);
  return job.result;
}
