// The page's one dialog.

import { isCutOff, unsent } from "../core/api.js";
import { t } from "../core/language.js";
import { html, shared, useLayoutEffect, useRef, useState } from "../core/view.js";
import { sentence } from "../core/words.js";
import { useOnce } from "./controls.js";
import { isPast } from "./toasts.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Content} content
 * @property {string} [verb]
 * @property {boolean} [danger]
 * @property {(fields: Record<string, string>) => unknown} [submit] The dialog stays open, with
 *   what was typed, for as long as this fails. Without it, the dialog only informs.
 * @property {Content} [aside] Another action.
 */

const questions = shared(/** @type {Question[]} */ ([]));

/**
 * It waits its turn, so that news of an upload does not sweep a form away.
 * @param {Question} question
 */
export function ask(question) {
  if (questions.get().every(({ title }) => title !== question.title)) {
    questions.set([...questions.get(), question]);
  }
}

export const closeDialog = () => document.querySelector("dialog")?.close();

/** @param {{ question: Question }} props */
function Dialog({ question }) {
  const { title, content, verb, danger, submit, aside } = question;
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [[once, isBusy], [error, setError]] = [
    useOnce(),
    useState(/** @type {Error | null} */ (null)),
  ];
  const cancelButton = useRef(/** @type {HTMLElement | null} */ (null));
  const others = useRef(/** @type {unknown[]} */ ([]));
  const own = () => (isBusy ? unsent.get().filter((it) => !others.current.includes(it)) : []);
  unsent.use();
  useLayoutEffect(() => setError((it) => (it && isPast(it) ? null : it)), [isCutOff.use()]);
  const hindrance = own().find((it) => it.hindrance)?.hindrance;
  const problem = hindrance
    ? `${sentence(hindrance.message)} ${t("Trying again…")}`
    : error && sentence(error.message);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // A stray Enter must do no harm.
    if (document.activeElement instanceof HTMLButtonElement) cancelButton.current?.focus();
  }, []);

  /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
  function onSubmit(event) {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)].map(([name, it]) => [name, `${it}`]);
    once(async () => {
      others.current = unsent.get();
      setError(null);
      try {
        await submit?.(Object.fromEntries(fields));
        dialog.current?.close();
      } catch (error) {
        if (!dialog.current?.open) throw error;
        setError(/** @type {Error} */ (error));
      }
    });
  }

  const onClose = () => questions.set(questions.get().filter((each) => each !== question));
  /** What is cancelled must not go through later, once the network is back. */
  function cancel() {
    for (const { stop } of own()) stop.abort();
    closeDialog();
  }
  return html`
    <dialog ref=${dialog} aria-label=${title} onClose=${onClose} onCancel=${cancel}>
      <form onSubmit=${onSubmit}>
        <h2 dir="auto">${title}</h2>
        ${content}
        <div class="actions">
          ${
            problem &&
            html`
              <p class="problem" role="alert">${problem}</p>
            `
          }
          ${aside}
          <button type="button" class="button" ref=${cancelButton} onClick=${cancel}>
            ${submit ? t("Cancel") : t("Close")}
          </button>
          ${
            submit &&
            html`
              <button class="button ${danger ? "dangerous" : "primary"}" aria-busy=${isBusy}>
                ${verb}
              </button>
            `
          }
        </div>
      </form>
    </dialog>
  `;
}

export function Dialogs() {
  const [question] = questions.use();
  return (
    question &&
    html`
      <${Dialog} key=${question} question=${question} />
    `
  );
}

/**
 * @param {string} title @param {string} text @param {string} verb @param {Work} submit
 * @param {Content} [pictures] Of what it concerns.
 */
export const confirm = (title, text, verb, submit, pictures) =>
  ask({
    title,
    content: html`
      ${pictures}
      <p>${text}</p>
    `,
    verb,
    danger: true,
    submit,
  });
