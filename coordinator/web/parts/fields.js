// A landmark's free fields.

import { html } from "../core/view.js";
import { capitalised } from "../core/words.js";

const WEB_ADDRESS = /\b((?:https?:\/\/|www\.)(?:[^\s<>()]|\([^\s<>()]*\))+(?<![.,;:!?'"]))/i;
const TRANSLATION = /:[a-z]{2,3}([-_][a-z0-9]+)*$/i;

/** @param {string} text */
const withLinks = (text) =>
  text.split(WEB_ADDRESS).map((part, index) => {
    const link = { href: part.replace(/^www\./i, "https://$&"), target: "_blank" };
    return index % 2
      ? html`
          <a ...${link}>${part}</a>
        `
      : part;
  });

/** @param {[string, string][]} fields */
export function fieldList(fields) {
  const description = fields.find(([name]) => name.toLowerCase() === "description");
  const others = fields.filter((each) => each !== description);
  return [
    description &&
      html`
        <p class="description" dir="auto">${withLinks(description[1])}</p>
      `,
    others.length > 0 &&
      html`
        <dl class="fields">
          ${others.map(
            ([name, text]) => html`
              <dt>${capitalised(name)}</dt>
              <dd dir="auto">${withLinks(text)}</dd>
            `,
          )}
        </dl>
      `,
  ];
}

/**
 * The server has already put the visitor's language in the plain fields.
 * @param {Record<string, string>} fields
 */
export const visitorsFields = (fields) =>
  fieldList(Object.entries(fields).filter(([name]) => !TRANSLATION.test(name)));
