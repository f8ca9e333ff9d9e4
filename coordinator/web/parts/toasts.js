// Messages. Each is about one request, and goes when it stops being true.

import { Failure, isCutOff, unsent } from "../core/api.js";
import { t } from "../core/language.js";
import { html, shared, useLayoutEffect, useRef } from "../core/view.js";
import { sentence } from "../core/words.js";
import { icon } from "./icons.js";

export const BRIEF_MS = 6000;
const [LONG_MS, MOST_SHOWN] = [30_000, 3];

/**
 * @typedef {object} Note
 * @property {Content} content
 * @property {boolean} [isBad]
 * @property {Error} [error]
 * @property {boolean} [isBrief] It offers nothing, so the next one may take its place.
 */
const notes = shared(/** @type {Note[]} */ ([]));

/** @param {(note: Note) => unknown} isOver */
export const dismiss = (isOver) => notes.set(notes.get().filter((note) => !isOver(note)));

// A refusal is of one try on one screen.
const dismissErrors = () => dismiss((note) => note.error);
addEventListener("hashchange", dismissErrors);

/** @param {Note} note */
export function show(note) {
  notes.set([...notes.get().filter((it) => !it.isBrief), note].slice(-MOST_SHOWN));
  setTimeout(() => dismiss((it) => it === note), note.isBrief ? BRIEF_MS : LONG_MS);
}

/** @param {string} text @param {{ label: string, work: Work }} [offer] */
export function toast(text, offer, isBad = false) {
  function accept() {
    dismiss((it) => it === note);
    reporting(() => offer?.work());
  }
  const action =
    offer &&
    html`
      <button onClick=${accept}>${offer.label}</button>
    `;
  const note = { content: [said(text), action], isBad, isBrief: !offer && !isBad };
  show(note);
}

/** @param {string} text */
export const said = (text) => html`
  <p>${sentence(text)}</p>
`;

/** That the server could not be reached is past once it has been. @param {Error} error */
export const isPast = (error) => error instanceof Failure && !error.status && !isCutOff.get();

/** Run `work`, and tell the user if it fails. @param {Work} work */
export async function reporting(work) {
  dismissErrors();
  try {
    await work();
  } catch (error) {
    if (error instanceof Error && error.name !== "AbortError")
      show({ content: said(error.message), isBad: true, error });
  }
}

/** @param {Content} content @param {boolean | undefined} isBad @param {unknown} key */
const bar = (content, isBad, key) => html`
  <div key=${key} class="toast ${isBad ? "bad" : ""}">
    ${icon(isBad ? "warning" : "check")}${content}
  </div>
`;

export function Toasts() {
  const [shown, hindered] = [notes.use(), unsent.use().filter((it) => it.hindrance)];
  const tray = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => dismiss(({ error }) => error && isPast(error)), [isCutOff.use()]);
  // The screen leaves this much room, so that no message covers a button.
  useLayoutEffect(() => {
    const watcher = new ResizeObserver(([{ contentRect }]) =>
      document.documentElement.style.setProperty("--toasts", `${contentRect.height}px`),
    );
    if (tray.current) watcher.observe(tray.current);
  }, []);
  /** @param {Note} note */
  const closer = (note) => html`
    <button aria-label=${t("Hide this message")} onClick=${() => dismiss((it) => it === note)}>
      ${icon("close")}
    </button>
  `;
  const giveUp = () => hindered.map(({ stop }) => stop.abort());
  const waiting = html`
    <p>${sentence(`${hindered[0]?.hindrance?.message}`)} ${t("Trying again…")}</p>
    <button onClick=${giveUp}>${t("Stop trying")}</button>
  `;
  return html`
    <div id="toasts" role="status" ref=${tray}>
      ${shown.map((note) => bar([note.content, closer(note)], note.isBad, note))}
      ${hindered.length > 0 && bar(waiting, true, "waiting")}
    </div>
  `;
}
