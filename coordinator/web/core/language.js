// The visitor's screens speak the visitor's language. A phrase goes by its English words.

const PATIENCE_MS = 5000;

/** @type {Record<string, string>} */
let phrases = {};

/** @param {{ language: string, phrases: Record<string, string> }} book */
function speak(book) {
  phrases = book.phrases;
  document.documentElement.lang = book.language;
}

export const language = () => document.documentElement.lang;

/** As the browser has them, best first. */
export const wantedLanguages = () => navigator.languages.join();

export const speakEnglish = () => speak({ language: "en", phrases: {} });

export const loadPhrases = () =>
  fetch(`page/phrases?${new URLSearchParams({ language: wantedLanguages() })}`, {
    signal: AbortSignal.timeout(PATIENCE_MS),
  })
    .then((reply) => reply.json())
    .then((book) => book.phrases && speak(book))
    .catch(speakEnglish);

/** @param {string} english @param {Record<string, unknown>} values For each {name} in it. */
export const t = (english, values = {}) =>
  ((Object.hasOwn(phrases, english) && phrases[english]) || english).replace(
    /\{(\w+)\}/g,
    (written, name) => `${values[name] ?? written}`,
  );
