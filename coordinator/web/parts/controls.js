// Buttons, fields and headings that every view uses.

import { el } from "./dom.js";
import { reporting } from "./feedback.js";

/** A button that cannot be pressed again while its work runs. `look` is like ".primary". */
export function button(look, label, work) {
  const onclick = async () => {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    await reporting(work);
    element.ariaBusy = "false";
  };
  const element = el(`button.button${look}`, { type: "button", onclick }, label);
  return element;
}

/** A button that opens the system's chooser, and gives `onFiles` what was chosen. */
export function chooser(look, label, attributes, onFiles) {
  const onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) reporting(() => onFiles(files));
  };
  const input = el("input", { type: "file", hidden: true, onchange, ...attributes });
  return [button(look, label, () => input.click()), input];
}

export const field = (label, attributes, tag = "input") =>
  el("label.field", el("span", label), el(tag, attributes, tag === "textarea" && attributes.value));

export const checkbox = (label, attributes) =>
  el("label.check", el("input", { type: "checkbox", ...attributes }), el("span", label));

export const choice = (label, name, options) =>
  el(
    "label.field",
    el("span", label),
    el(
      "select",
      { name },
      options.map(([value, text]) => el("option", { value }, text)),
    ),
  );

/** A landmark's name: one of `known`, or a new one. */
export const landmarkField = (known) => [
  field("Landmark", { name: "landmark", list: "known", required: true, autocomplete: "off" }),
  el(
    "datalist",
    { id: "known" },
    known.map(({ name }) => el("option", { value: name })),
  ),
];

export const heading = (title, summary, ...actions) =>
  el(
    "header.heading",
    el("div", el("h1", { dir: "auto" }, title), el("p.muted", summary)),
    el("div.actions", actions),
  );

export const badge = (text, tone = "plain") => el(`span.badge.${tone}`, text);

/** A long list, drawn a stretch at a time. */
export function stretch(list, items, draw, size = 60) {
  const more = button(".more", "Show more", () => {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + size).map(draw));
    more.hidden = shown + size >= items.length;
  });
  more.click();
  return [list, more];
}
