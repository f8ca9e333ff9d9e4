// Calls to the server. Each ends in time, and fails in words that anyone can act on.

import { pause, shared } from "./view.js";

const PATIENCE_MS = 30_000;
const SLOWEST_BYTES_A_MS = 10;
export const RETRY_MS = 1500;

/** The key in use, and whether the server has refused it. */
export const credentials = shared({ key: "", refused: false });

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
 * @property {number} [patience] In milliseconds.
 */

/** @param {string} method @param {string} path @param {Options} options */
export async function send(method, path, options = {}) {
  const { body, version, signal, key = credentials.get().key, patience = PATIENCE_MS } = options;
  const headers = new Headers({ Authorization: `Bearer ${key}` });
  if (version) headers.set("If-Match", `"${version}"`);
  const isForm = body instanceof FormData;
  if (body && !isForm) headers.set("Content-Type", "application/json");
  const sizes = isForm ? [...body.values()].map((it) => (it instanceof File ? it.size : 0)) : [];
  const limit = new AbortController();
  const timer = setTimeout(
    () => limit.abort(),
    sizes.reduce((time, size) => time + size / SLOWEST_BYTES_A_MS, patience),
  );
  signal?.addEventListener("abort", () => limit.abort(), { signal: limit.signal });
  let reply, content;
  try {
    signal?.throwIfAborted();
    const sent = isForm ? body : JSON.stringify(body);
    reply = await fetch(path, { method, headers, body: sent, signal: limit.signal });
    content = await reply.blob();
  } catch {
    signal?.throwIfAborted();
    const cause = limit.signal.aborted ? "is taking too long" : "cannot be reached";
    throw new Failure(`The server ${cause}. Check the connection.`, 0);
  } finally {
    clearTimeout(timer);
  }
  if (reply.ok) return { content, headers: reply.headers };
  const { status } = reply;
  const message = (await parsed(content).catch(() => null))?.error?.message;
  // A proxy answers in its own words.
  if (!message && status === 413) throw new Failure("That is too large to send.", status);
  if (!message) throw new Failure("The server is not answering just now.", 502);
  if (status === 401 && key === credentials.get().key) credentials.set({ key, refused: true });
  throw new Failure(message, status);
}

/** @param {Blob} content */
async function parsed(content) {
  try {
    return JSON.parse(await content.text());
  } catch {
    throw new Failure("Something else answered. If this Wi-Fi has a sign-in page, use it.", 0);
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
 * @returns {Promise<T>}
 */
export async function persistently(request) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof Failure && error.isPassing)) throw error;
      await pause(RETRY_MS);
    }
  }
}

/**
 * A job's result, once it has ended. An ending with none is an error.
 * @param {Api["JobDetail"]} job
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function resultOf(job, signal) {
  while (!job.ended_at) {
    await pause(400);
    job = await persistently(() => call("GET", `v1/jobs/${job.id}`, { signal }));
  }
  if (!job.result) throw new Error(job.error ?? `it was ${job.state}`);
  return job.result;
}
