// Buttons, fields and headings that every screen uses.

import { html, useRef, useState } from "../core/view.js";
import { reporting } from "./toasts.js";

const DOUBLE_TAP = { milliseconds: 400, pixels: 20 };

// A double click's second half would land on whatever the first has put there: the next card's
// Remove, or a dialog's. So no button takes one, nor a key that is held down.
let lastTap = { timeStamp: -Infinity, x: 0, y: 0 };

/** @param {MouseEvent} click */
function isSecondTap(click) {
  if (!click.isTrusted || /** @type {PointerEvent} */ (click).pointerType !== "touch") return false;
  const before = lastTap;
  lastTap = click;
  const isNear = Math.hypot(click.x - before.x, click.y - before.y) < DOUBLE_TAP.pixels;
  return isNear && click.timeStamp - before.timeStamp < DOUBLE_TAP.milliseconds;
}

/** @param {Event} event */
function ignore(event) {
  if (!(event.target instanceof Element && event.target.closest("button, dialog .check"))) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", (it) => (isSecondTap(it) || it.detail > 1) && ignore(it), true);
addEventListener("keydown", (it) => it.repeat && it.key === "Enter" && ignore(it), true);

/** Gives a way to run work that does nothing while earlier work runs, and whether some does. */
export function useOnce() {
  const [running, [isBusy, setBusy]] = [useRef(false), useState(false)];
  /** @param {Work} work */
  async function once(work) {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    await reporting(work);
    running.current = false;
    setBusy(false);
  }
  return /** @type {const} */ ([once, isBusy]);
}

/** @param {{ look: string, work: Work, children: Content }} props */
function Button({ look, work, ...attributes }) {
  const [once, isBusy] = useOnce();
  return html`
    <button
      type="button"
      class="button ${look}"
      aria-busy=${isBusy}
      onClick=${() => once(work)}
      ...${attributes}
    />
  `;
}

/** @param {Content} label @param {Work} work @param {Attributes} [attributes] */
export const button = (label, work, look = "", attributes) => html`
  <${Button} key=${`${label}`} look=${look} work=${work} ...${attributes}>${label}<//>
`;

/**
 * A button that opens the system's chooser.
 * @param {Content} label @param {Attributes} attributes @param {(files: Dropped[]) => unknown} onFiles
 */
export function chooser(label, attributes, onFiles, look = "") {
  /** @param {Typed} event */
  function onChange({ currentTarget: input }) {
    const files = [...(input.files ?? [])];
    input.value = "";
    const dropped = files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
    if (files.length) reporting(() => onFiles(dropped));
  }
  /** @param {Event & { currentTarget: { nextElementSibling: HTMLElement } }} event */
  const open = (event) => event.currentTarget.nextElementSibling.click();
  return html`
    <button type="button" class="button ${look}" onClick=${open}>${label}</button>
    <input type="file" hidden onChange=${onChange} ...${attributes} />
  `;
}

/** @param {string} label @param {Attributes} attributes */
export const field = (label, attributes, tag = "input") => html`
  <label class="field">
    <span>${label}</span>
    <${tag} dir="auto" ...${attributes} />
  </label>
`;

/** @param {Content} label @param {Attributes} attributes */
export const checkbox = (label, attributes) => html`
  <label class="check">
    <input type="checkbox" ...${attributes} />
    <span>${label}</span>
  </label>
`;

/**
 * @param {string} label
 * @param {Record<string, string>} options By value.
 * @param {Attributes} attributes
 */
export function choice(label, options, attributes) {
  const children = Object.entries(options).map(
    ([value, text]) => html`
      <option value=${value}>${text}</option>
    `,
  );
  return field(label, { ...attributes, children }, "select");
}

/** @param {string} title @param {Content} [summary] @param {Content[]} actions */
export const heading = (title, summary, ...actions) => html`
  <header class="heading">
    <div>
      <h1 dir="auto">${title}</h1>
      <p class="muted">${summary}</p>
    </div>
    <div class="actions">${actions}</div>
  </header>
`;

/** @param {string} text @param {"plain" | "good" | "warn" | "bad"} tone */
export const badge = (text, tone = "plain") => html`
  <span class="badge ${tone}">${text}</span>
`;

/** @param {Blob} content @param {string} name */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
