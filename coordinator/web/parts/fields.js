// A landmark's free fields.

import { t } from "../core/language.js";
import { html } from "../core/view.js";
import { capitalised } from "../core/words.js";

const WEB_ADDRESS = /\b((?:https?:\/\/|www\.)(?:[^\s<>()]|\([^\s<>()]*\))+(?<![.,;:!?'"]))/i;
// The server's rule: `contact:fax` is no translation.
const TRANSLATION = /^(name|description):[a-z]{0,3}([-_]\w+)*$|:[a-z]{2}([-_]\w+)*$/i;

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

/** @param {[string, string][]} fields @param {(name: string) => string} headingOf */
export function fieldList(fields, headingOf = capitalised) {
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
              <dt>${headingOf(name)}</dt>
              <dd dir="auto">${withLinks(text)}</dd>
            `,
          )}
        </dl>
      `,
  ];
}

/** A file of phrases may translate any field's heading. @param {string} name */
function inWords(name) {
  const words = capitalised(name.replace(/[_:]+/g, " ").trim());
  /** @type {Record<string, string>} */
  const usual = { Website: t("Website"), "Opening hours": t("Opening hours") };
  return Object.hasOwn(usual, words) ? usual[words] : t(words);
}

/** A map's `sv:Storkyrkan` and `Q123` stand for addresses. @param {[string, string]} field */
function spelledOut([name, text]) {
  const [, wiki, title] = (name === "wikipedia" && text.match(/^([a-z-]+):([^/].*)$/)) || [];
  const page = wiki && encodeURI(title.replaceAll(" ", "_")).replaceAll("?", "%3F");
  const item = name === "wikidata" && /^Q\d+$/.test(text) && `www.wikidata.org/wiki/${text}`;
  const address = page ? `https://${wiki}.wikipedia.org/wiki/${page}` : item;
  return /** @type {[string, string]} */ ([name, address || text]);
}

/**
 * The server has already put the visitor's language in the plain fields.
 * @param {Record<string, string>} fields
 */
export const visitorsFields = (fields) =>
  fieldList(
    Object.entries(fields)
      .filter(([name]) => !TRANSLATION.test(name) && name !== "default_language")
      .map(spelledOut),
    inWords,
  );
