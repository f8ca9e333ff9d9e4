// What the page says while it waits, when it has nothing, and when something goes wrong.

import { el } from "./dom.js";
import { icon } from "./icons.js";
import { capitalised } from "./words.js";

export const loading = (text = "Loading…") =>
  el("div.state.waiting", { role: "status" }, el("span.spinner"), el("p", text));

export const empty = (picture, title, text, ...actions) =>
  el("div.state", icon(picture), el("h2", title), el("p", text), el("div.actions", actions));

export const failure = (error, retry) =>
  el(
    "div.state.bad",
    { role: "alert" },
    icon("warning"),
    el("h2", "That did not work"),
    el("p", capitalised(error.message)),
    el("div.actions", el("button.button", { onclick: () => retry() }, "Try again")),
  );

export function toast(text, tone = "good") {
  const note = el(
    `p.toast.${tone}`,
    icon(tone === "good" ? "check" : "warning"),
    capitalised(text),
  );
  document.getElementById("toasts").replaceChildren(note);
  setTimeout(() => note.remove(), tone === "good" ? 5000 : 10000);
}

/** Run `work`, and tell the user if it fails. */
export async function reporting(work) {
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") toast(error.message, "bad");
  }
}
