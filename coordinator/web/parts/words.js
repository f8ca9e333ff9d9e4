// Numbers, times and messages as people read them.

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Rounded down, and never 100%: no answer is certain. */
export const percent = (share) => `${Math.min(99, Math.floor(100 * share))}%`;

export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export const credit = (photo) => joined(photo.author, photo.licence);

export const fileName = (path) => path.split(/[\\/]/).pop();

export const labelOf = (name) => (name === "_unknown" ? "No landmark" : name);
