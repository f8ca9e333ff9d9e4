// What screens show of the server. Nothing is kept beyond a screen, and `refresh` reads all anew.

import { Failure, get, RETRY_MS } from "./api.js";
import { useLayoutEffect, useState } from "./view.js";

/**
 * How each thing on show is read, and its latest reading.
 * @type {Map<() => Promise<void>, Promise<void>>}
 */
const readers = new Map();

export async function refresh() {
  await Promise.all([...readers.keys()].map((read) => read()));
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
 * @returns {Reading<any>}
 */
export function useGet(path) {
  const [state, setState] = useState({});
  useLayoutEffect(() => {
    if (!path) return setState({});
    let retry = 0;
    function read() {
      clearTimeout(retry);
      /** @type {Promise<void>} */
      const reading = get(`${path}`).then(
        (data) => {
          if (readers.get(read) === reading) setState({ data, path });
        },
        (error) => {
          if (readers.get(read) !== reading) return;
          const isPassing = error instanceof Failure && error.isPassing;
          if (isPassing) retry = setTimeout(read, RETRY_MS);
          setState((/** @type {Attributes} */ old) =>
            isPassing && old.path === path ? { ...old, error } : { error },
          );
        },
      );
      readers.set(read, reading);
      return reading;
    }
    read();
    return () => {
      readers.delete(read);
      clearTimeout(retry);
    };
  }, [path]);
  return state;
}
