// The photos that this browser has sent to the curators, so that its owner can have them erased.

import { insist, keysEnd } from "../core/api.js";
import { t } from "../core/language.js";
import { html, shared } from "../core/view.js";
import { moment } from "../core/words.js";
import { withdrawn } from "../offline/outbox.js";
import { button } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";

/** @typedef {{ id: string, name: string, at: string }} Sent */

const changes = shared(0);

// Only the key that asked can erase an answer.
const slot = () => `viewcone.sent.${keysEnd()}`;

/** @returns {Sent[]} */
const stored = () => JSON.parse(localStorage.getItem(slot()) ?? "[]");

/** @param {string} id @param {Sent[]} instead */
function replace(id, ...instead) {
  localStorage.setItem(
    slot(),
    JSON.stringify([...instead, ...stored().filter((it) => it.id !== id)]),
  );
  changes.set(changes.get() + 1);
}

/** @param {string} id An answer's. @param {string} name */
export const noteSent = (id, name) => replace(id, { id, name, at: new Date().toISOString() });

/** @param {string} id */
export const forgetSent = (id) => replace(id);

export function useSent() {
  changes.use();
  return stored();
}

/** @param {string} id */
export async function eraseSent(id) {
  const known = await withdrawn(id);
  if (known) await insist("DELETE", `v1/answers/${known}`, { patience: 600_000 });
  forgetSent(id);
}

function List() {
  const rows = useSent().map(
    ({ id, name, at }) => html`
      <li key=${id}>
        <div>
          <strong dir="auto">${name}</strong>
          <p class="muted">${moment(at)}</p>
        </div>
        ${button(t("Erase"), () => eraseSent(id), "danger")}
      </li>
    `,
  );
  return html`
    <p role="status" tabindex="-1" autofocus>
      ${rows.length ? t("Erasing a photo takes it from the curators for good.") : t("None is left.")}
    </p>
    <ul class="rows">
      ${rows}
    </ul>
  `;
}

export function SentPhotos() {
  const content = html`
    <${List} />
  `;
  const title = t("Photos that you sent");
  return useSent().length > 0 && button(title, () => ask({ title, content }));
}
