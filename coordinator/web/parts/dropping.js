// Files and folders that are dropped on the page, as a list of { path, file }.

import { reporting } from "./feedback.js";

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    // A reader gives at most a hundred entries at a time.
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat();
    found.push(...(await Promise.all(entries.map(filesIn))));
  }
}

export const withPaths = (files) =>
  files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));

export function acceptDrops(signal, onFiles) {
  const highlight = (on) => document.body.classList.toggle("dropping", on);
  const over = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    highlight(true);
  };
  const drop = (event) => {
    event.preventDefault();
    highlight(false);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? filesIn(entry) : withPaths([item.getAsFile()]);
    });
    if (found.length) reporting(async () => onFiles((await Promise.all(found)).flat()));
  };
  addEventListener("dragover", over, { signal });
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false), { signal });
  addEventListener("drop", drop, { signal });
}
