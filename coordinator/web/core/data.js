// What screens show of the server. Nothing is kept beyond a screen, and `refresh` reads all anew.

import { Failure, get, RETRY_MS } from "./api.js";
import { useLayoutEffect, useState } from "./view.js";

/**
 * How each thing on show is read, with its latest reading.
 * @type {Map<{ path: string, read: () => Promise<void> }, Promise<void>>}
 */
const readers = new Map();

/** @param {RegExp} only Of the paths. */
export async function refresh(only) {
  const due = [...readers.keys()].filter(({ path }) => only.test(path));
  await Promise.all(due.map(({ read }) => read()));
}

/** Once all that is on show has been read, and what that led to as well. */
export async function settled() {
  for (let seen = new Set(); ;) {
    await new Promise((resolve) => setTimeout(resolve));
    if ([...readers.values()].every((reading) => seen.has(reading))) return;
    seen = new Set(readers.values());
    await Promise.all(seen);
  }
}

/**
 * The reply to a GET. Through an outage it keeps what it has, and asks again.
 * @param {string | null | false} path
 * @returns {Fetched<any>}
 */
export function useGet(path) {
  const [state, setState] = useState({});
  useLayoutEffect(() => {
    if (!path) return setState({});
    let retry = 0;
    const reader = { path, read };
    function read() {
      clearTimeout(retry);
      /** @type {Promise<void>} */
      const reading = get(`${path}`).then(
        (data) => {
          if (readers.get(reader) === reading) setState({ data, path });
        },
        (error) => {
          if (readers.get(reader) !== reading) return;
          const isPassing = error instanceof Failure && error.isPassing;
          if (isPassing) retry = setTimeout(read, RETRY_MS);
          setState((/** @type {Attributes} */ old) =>
            isPassing && old.path === path ? { ...old, error } : { error },
          );
        },
      );
      readers.set(reader, reading);
      return reading;
    }
    read();
    return () => {
      readers.delete(reader);
      clearTimeout(retry);
    };
  }, [path]);
  return state;
}
