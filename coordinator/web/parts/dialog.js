// The page's one dialog.

import { html, shared, useLayoutEffect, useRef, useState } from "../core/view.js";
import { sentence } from "../core/words.js";
import { useOnce } from "./controls.js";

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
  const [[once, isBusy], [problem, setProblem]] = [useOnce(), useState("")];
  useLayoutEffect(() => dialog.current?.showModal(), []);

  /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
  function onSubmit(event) {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)].map(([name, it]) => [name, `${it}`]);
    once(async () => {
      try {
        await submit?.(Object.fromEntries(fields));
        dialog.current?.close();
      } catch (error) {
        if (!dialog.current?.open) throw error;
        setProblem(sentence(/** @type {Error} */ (error).message));
      }
    });
  }

  const onClose = () => questions.set(questions.get().filter((each) => each !== question));
  return html`
    <dialog ref=${dialog} aria-label=${title} onClose=${onClose}>
      <form onSubmit=${onSubmit}>
        <h2 dir="auto">${title}</h2>
        ${content}
        ${
          problem &&
          html`
            <p class="problem" role="alert">${problem}</p>
          `
        }
        <div class="actions">
          ${aside}
          <button type="button" class="button" onClick=${closeDialog}>
            ${submit ? "Cancel" : "Close"}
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

/** @param {string} title @param {string} text @param {string} verb @param {Work} submit */
export const confirm = (title, text, verb, submit) =>
  ask({
    title,
    content: html`
      <p>${text}</p>
    `,
    verb,
    danger: true,
    submit,
  });
