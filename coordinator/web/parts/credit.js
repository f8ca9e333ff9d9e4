// A photo's author and licence, with a link to the page that it came from.

import { html } from "../core/view.js";
import { joined } from "../core/words.js";

/** @param {{ author?: string | null, licence?: string | null, source_page?: string | null }} photo */
export function credit({ author, licence, source_page }) {
  const text = joined(author, licence);
  return source_page
    ? html`
        <a class="muted" href=${source_page} target="_blank" rel="noreferrer">
          ${text || source_page}
        </a>
      `
    : html`
        <span class="muted">${text}</span>
      `;
}
