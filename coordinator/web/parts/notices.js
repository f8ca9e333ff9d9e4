// What the page says while it waits, and when it has nothing.

import { t } from "../core/language.js";
import { html } from "../core/view.js";
import { sentence } from "../core/words.js";
import { icon } from "./icons.js";

export const loading = (text = t("Loading…")) => html`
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
  const title = error.isPassing ? t("Trying again…") : t("That cannot be shown");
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
