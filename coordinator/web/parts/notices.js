// What the page says while it waits, when it has nothing, and when something has happened.

import { html, shared } from "../core/view.js";
import { sentence } from "../core/words.js";
import { icon } from "./icons.js";

const SHOWN_MS = 6000;

/** @typedef {{ label: string, work: Work }} Offer */
const latest = shared(/** @type {{ text: string, offer?: Offer, isBad: boolean } | null} */ (null));

/**
 * One with an offer, or bad news, stays until the next.
 * @param {string} text
 * @param {Offer} [offer]
 */
export function toast(text, offer, isBad = false) {
  const note = { text: sentence(text), offer, isBad };
  latest.set(note);
  if (!offer && !isBad) setTimeout(() => latest.get() === note && latest.set(null), SHOWN_MS);
}

/** Run `work`, and tell the user if it fails. @param {Work} work */
export async function reporting(work) {
  try {
    await work();
  } catch (error) {
    if (error instanceof Error && error.name !== "AbortError")
      toast(error.message, undefined, true);
  }
}

export function Toasts() {
  const note = latest.use();
  function accept() {
    latest.set(null);
    reporting(() => note?.offer?.work());
  }
  const body =
    note &&
    html`
      <div class="toast ${note.isBad ? "bad" : ""}">
        ${icon(note.isBad ? "warning" : "check")}
        <p>${note.text}</p>
        ${
          note.offer &&
          html`
            <button onClick=${accept}>${note.offer.label}</button>
          `
        }
        <button aria-label="Hide this message" onClick=${() => latest.set(null)}>
          ${icon("close")}
        </button>
      </div>
    `;
  return html`
    <div id="toasts" role="status">${body}</div>
  `;
}

export const loading = (text = "Loading…") => html`
  <div class="state waiting" role="status">
    <span class="spinner" />
    <p>${text}</p>
  </div>
`;

/**
 * @param {import("./icons.js").Icon} picture
 * @param {string} title
 * @param {string} text
 * @param {Content} [actions]
 */
export const empty = (picture, title, text, actions) => html`
  <div
    class="state ${picture === "warning" ? "bad" : ""}"
    role=${picture === "warning" ? "alert" : null}
  >
    ${icon(picture)}
    <h2>${title}</h2>
    <p>${text}</p>
    <div class="actions">${actions}</div>
  </div>
`;

/** In place of what has not been read yet. @param {import("../core/api.js").Failure} [error] */
export function pending(error) {
  if (!error) return loading();
  const title = error.isPassing ? "Trying again…" : "That cannot be shown";
  return empty("warning", title, sentence(error.message));
}

/**
 * Without a total, it only shows that something is happening.
 * @param {string} title
 * @param {string} detail
 */
export const progressBar = (title, detail, done = 0, total = 0) => html`
  <div class="progress">
    <p>
      <strong>${title}</strong>
      <span class="muted">${detail}</span>
    </p>
    ${
      total
        ? html`
            <progress key="some" aria-label=${title} max=${total} value=${done} />
          `
        : html`
            <progress aria-label=${title} />
          `
    }
  </div>
`;

const MOST_FAILURES = 200;

/** @param {Api["Failure"][]} failures */
export const failedFiles = (failures, open = false) =>
  failures.length > 0 &&
  html`
    <details class="failures" open=${open}>
      <summary>${failures.length} could not be used</summary>
      <ul tabindex="0">
        ${failures.slice(0, MOST_FAILURES).map(
          ({ photo, error }) => html`
            <li>
              <strong>${photo}</strong>
              ${sentence(error)}
            </li>
          `,
        )}
      </ul>
    </details>
  `;
