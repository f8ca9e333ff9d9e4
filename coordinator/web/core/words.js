// Numbers, times and messages as people read them.

import { language } from "./language.js";

// The server's messages serve the command line too. This is a clause that names a command.
const SHELL_ADVICE =
  /[:;,.] (?:(?![:;,.] )[^`])*(?:`viewcone [^`]*`|(?<= )--[a-z]).*?(?=\. |\.?$)/g;

const ID = String.raw`'?(?:\d{6}-\d{6}-)?(?:[0-9a-f]{32}|[0-9a-f]{12}|[0-9a-f]{8})\b'?`;
const NAMED_BY_ID = new RegExp(
  String.raw`\b(no )?(photo|job|model|change|landmark|ingest|sync) ${ID}`,
  "g",
);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Rounded down, and never 100%: no answer is certain. @param {number} share */
export const percent = (share) =>
  (Math.min(99, Math.floor(100 * share)) / 100).toLocaleString(language(), { style: "percent" });

/** @param {number} bytes */
export const megabytes = (bytes) =>
  (bytes / 1e6).toLocaleString(language(), {
    style: "unit",
    unit: "megabyte",
    maximumFractionDigits: 0,
  });

/** @param {number} metres */
export const distance = (metres) =>
  metres < 1000
    ? `${Math.round(metres)} m`
    : `${(metres / 1000).toLocaleString(language(), { maximumFractionDigits: 1 })} km`;

/** @param {string} time */
export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A message of the server's, for someone who has no shell and knows no ids. @param {string} message */
export const sentence = (message) =>
  capitalised(
    message
      .replace(SHELL_ADVICE, "")
      .replace(NAMED_BY_ID, (_, no, noun) => (no ? `no such ${noun}` : `that ${noun}`)),
  ).replace(/(?<![.?…。？])$/, ".");

/** @param {unknown[]} parts */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {string} path */
export const fileName = (path) =>
  /^inbox\/[0-9a-f]{32}$/.test(path) ? "A visitor's photo" : path.replace(/.*[\\/]/s, "");

export const NO_LANDMARK = { id: "_unknown", name: "_unknown" };

/** @param {string | null} [name] */
export const labelOf = (name) => (!name || name === NO_LANDMARK.name ? "No landmark" : name);
