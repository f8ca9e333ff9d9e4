import { el } from "./dom.js";
import { capitalised } from "./words.js";

/**
 * A form in a modal dialog. It stays open, with what was typed, for as long as `submit` fails.
 * Without `submit`, it only informs.
 */
export function ask({ title, content, verb, danger = false, submit }) {
  const problem = el("p.problem", { role: "alert" });
  const confirm = submit && el(`button.button.${danger ? "dangerous" : "primary"}`, verb);
  const close = () => dialog.close();
  const cancel = el(
    "button.button",
    { type: "button", onclick: close },
    submit ? "Cancel" : "Close",
  );

  async function onsubmit(event) {
    event.preventDefault();
    if (!submit) return;
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
      close();
    } catch (error) {
      problem.textContent = capitalised(error.message);
    }
    confirm.disabled = false;
  }

  const actions = el("div.actions", cancel, confirm);
  const form = el("form", { onsubmit }, el("h2", title), content, problem, actions);
  const dialog = el("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
