import { t } from "../core/language.js";
import { enterKey } from "../core/session.js";
import { html } from "../core/view.js";
import { field } from "../parts/controls.js";

/** @param {{ refused: boolean }} props */
export function SignIn({ refused }) {
  /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
  function onSubmit(event) {
    event.preventDefault();
    enterKey(`${new FormData(event.currentTarget).get("key")}`);
  }
  const form = html`
    <form class="stack" onSubmit=${onSubmit}>
      ${field(t("Key"), {
        name: "key",
        type: "password",
        required: true,
        autocomplete: "current-password",
      })}
      <button class="button primary large">${t("Continue")}</button>
    </form>
  `;
  return html`
    <div class="card sign-in">
      ${
        refused
          ? html`
              <h1>${t("This link no longer works")}</h1>
              <p role="alert">
                ${t("Its key was withdrawn, or is mistyped. Scan the code again, or ask whoever gave it to you for a new one.")}
              </p>
              <details>
                <summary>${t("I have another key")}</summary>
                ${form}
              </details>
            `
          : html`
              <h1>${t("Open your link")}</h1>
              <p class="muted">
                ${t("Scan the code or open the link that you were given, or paste its key here.")}
              </p>
              ${form}
            `
      }
    </div>
  `;
}
