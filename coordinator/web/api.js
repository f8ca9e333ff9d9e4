// Calls to the server, with the key that this browser holds.

const STORED_KEY = "viewcone.key";

export const session = {
  get key() {
    return localStorage.getItem(STORED_KEY);
  },
  /** Keep a key, but only one that the server accepts. */
  async open(key) {
    if (!/^[!-~]+$/.test(key)) throw new Error("A key has no spaces or accents.");
    await call("GET", "v1/me", { key });
    localStorage.setItem(STORED_KEY, key);
  },
  close() {
    localStorage.removeItem(STORED_KEY);
    dispatchEvent(new Event("signedout"));
  },
};

export async function send(method, path, { body, signal, key = session.key } = {}) {
  const headers = { Authorization: `Bearer ${key}` };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const reply = await fetch(path, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server cannot be reached.");
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && key === session.key) session.close();
  // A proxy in between answers in its own words.
  const problem = await reply.json().catch(() => null);
  const message = problem?.error?.message ?? `the server answered ${reply.status}`;
  throw Object.assign(new Error(message), { status: reply.status });
}

export const call = async (...request) => (await send(...request)).json();
export const get = (path, signal) => call("GET", path, { signal });
export const post = (path, body, signal) => call("POST", path, { body, signal });

/** Every item of a paged list. */
export async function getAll(path, signal, filter = {}) {
  const items = [];
  for (let offset = 0; offset !== null;) {
    const query = new URLSearchParams({ ...filter, offset, limit: 1000 });
    const page = await get(`${path}?${query}`, signal);
    items.push(...page.items);
    offset = page.next_offset;
  }
  return items;
}

export function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value !== null && value !== undefined && value !== "") form.append(name, value);
  }
  return form;
}

/** The job once it has ended. `onSighting` sees it on the way. */
export async function follow(job, signal, onSighting = () => {}) {
  while (!job.ended_at) {
    onSighting(job);
    await new Promise((resolve) => setTimeout(resolve, 500));
    job = await get(`v1/jobs/${job.id}`, signal);
  }
  return job;
}
