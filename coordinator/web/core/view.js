// The view library. Text in a template is always text, so no name can ever be markup.

import { useLayoutEffect, useReducer } from "../vendor/hooks.js";
import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export { useEffect, useId, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
export { render } from "../vendor/preact.js";

const template = htm.bind(h);
const spaced = new WeakMap();

/**
 * A line break is a space, as in HTML and as the formatter takes it. htm alone would drop it.
 * @param {TemplateStringsArray} texts
 * @param {unknown[]} values
 */
export function html(texts, ...values) {
  if (!spaced.has(texts)) {
    spaced.set(
      texts,
      texts
        .join("\0")
        .trim()
        .replace(/\s*\n\s*/g, " ")
        .split("\0"),
    );
  }
  return template(spaced.get(texts), ...values);
}

/**
 * A value that outlives any one screen. A component that calls `use` is redrawn when it is set.
 * @template T
 * @param {T} value
 */
export function shared(value) {
  /** @type {Set<(change: unknown) => void>} */
  const users = new Set();
  return {
    get: () => value,
    /** @param {T} next */
    set(next) {
      value = next;
      for (const redraw of users) redraw(next);
    },
    use() {
      const [, redraw] = useReducer((count) => count + 1, 0);
      useLayoutEffect(() => {
        users.add(redraw);
        return () => users.delete(redraw);
      }, []);
      return value;
    },
  };
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
