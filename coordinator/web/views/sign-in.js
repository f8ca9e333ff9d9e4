import { session } from "../api.js";
import { field } from "../parts/controls.js";
import { el } from "../parts/dom.js";
import { capitalised } from "../parts/words.js";

export function signIn(onSignedIn) {
  const problem = el("p.problem", { role: "alert" });

  async function onsubmit(event) {
    event.preventDefault();
    // The whole link does as well as the key in it.
    const key = event.target.elements.key.value.trim().split("#key=").pop();
    await session
      .open(key)
      .then(onSignedIn, (error) => (problem.textContent = capitalised(error.message)));
  }

  return el(
    "form.card.sign-in",
    { onsubmit },
    el("h1", "Enter your key"),
    el(
      "p.muted",
      "Open the link that the server showed when it first started, or paste a key here.",
    ),
    field("Key", {
      name: "key",
      type: "password",
      required: true,
      autofocus: true,
      autocomplete: "current-password",
    }),
    problem,
    el("button.button.primary.large", "Continue"),
  );
}
