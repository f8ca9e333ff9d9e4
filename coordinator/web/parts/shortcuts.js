// Buttons that a single key presses, for work that repeats.

import { html } from "../core/view.js";
import { button } from "./controls.js";

/** @param {string} key @param {string} label @param {Work} work @param {string} [look] */
export const shortcut = (key, label, work, look) =>
  button(
    [
      label,
      html`
        <kbd class="on-desktops" aria-hidden="true">${key}</kbd>
      `,
    ],
    work,
    look,
    {
      "aria-keyshortcuts": key,
    },
  );

addEventListener("keydown", (event) => {
  const isTyping = document.activeElement?.matches("input:not([type=checkbox]), select, textarea");
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (event.repeat || isTyping || isChord || document.querySelector("dialog")) return;
  // Of several messages with an Undo, the last is the latest.
  const found = [
    ...document.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`),
  ].at(-1);
  if (!(found instanceof HTMLElement)) return;
  event.preventDefault();
  found.click();
});
