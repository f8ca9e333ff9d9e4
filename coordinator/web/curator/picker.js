// Choosing one landmark of any number. None is chosen beforehand, and a choice is an id.

import { withQuery } from "../core/api.js";
import { useGet } from "../core/data.js";
import { scope } from "../core/session.js";
import { html, useState } from "../core/view.js";
import { counted, joined, labelOf, NO_LANDMARK } from "../core/words.js";
import { field } from "../parts/controls.js";

const SHOWN = 5;

/**
 * @typedef {{ label?: string, except?: string, allowsNew?: boolean, allowsNone?: boolean }} Rules
 */

/** @param {Rules} props */
function Picker({ label = "Landmark", except, allowsNew, allowsNone }) {
  const [text, setText] = useState("");
  /** @type {Fetched<Page<Api["LandmarkView"]>>} */
  const { data, error } = useGet(withQuery("v1/landmarks", { search: text, limit: SHOWN }));
  const found = data?.items.filter(({ id }) => id !== except) ?? [];
  const name = text.trim();
  /** @param {Choice} choice @param {string} note */
  const option = (choice, note) => html`
    <label class="check" key=${JSON.stringify(choice)}>
      <input type="radio" name="landmark" required value=${JSON.stringify(choice)} />
      <span dir="auto">
        ${labelOf(choice.name)}
        <span class="muted">${note}</span>
      </span>
    </label>
  `;
  const onInput = (/** @type {Typed} */ event) => setText(event.currentTarget.value);
  const more = (data?.total ?? 0) - SHOWN;
  return html`
    <div class="picker" role="group" aria-label=${label}>
      ${field(label, {
        type: "search",
        placeholder: allowsNew ? "Search, or type a new name" : "Search",
        onInput,
      })}
      ${found.map(({ id, name, own_id, photos }) =>
        option({ id, name }, joined(own_id, counted(photos, "photo"))),
      )}
      ${
        allowsNew &&
        name &&
        found.every((it) => it.name !== name) &&
        option({ name }, "a new landmark")
      }
      ${allowsNone && !scope.get() && except !== NO_LANDMARK.id && option(NO_LANDMARK, "answered as “unknown”")}
      <p class="muted">
        ${error?.message ?? (more > 0 && `Search to find ${more.toLocaleString("en")} more`)}
      </p>
    </div>
  `;
}

/** A form's field `landmark`, which `picked` reads. @param {Rules} rules */
export const picker = (rules) => html`
  <${Picker} ...${rules} />
`;

/** @param {Record<string, string>} fields @returns {Choice} */
export function picked({ landmark }) {
  if (!landmark) throw new Error("Choose a landmark.");
  return JSON.parse(landmark);
}
