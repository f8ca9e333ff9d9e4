// Files and folders that are dropped on the page.

import { useEffect } from "../core/view.js";
import { reporting } from "./toasts.js";

/** @param {FileSystemEntry} entry @returns {Promise<Dropped[]>} */
async function filesIn(entry) {
  if (entry.isFile) {
    const found = /** @type {FileSystemFileEntry} */ (entry);
    const file = await new Promise((resolve, reject) => found.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    // A reader gives at most a hundred entries at a time.
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat();
    found.push(...(await Promise.all(entries.map(filesIn))));
  }
}

/** @type {((files: Dropped[]) => unknown) | null} */
let receiver = null;

/** @param {(files: Dropped[]) => unknown} onFiles */
export function useDrops(onFiles) {
  useEffect(() => {
    receiver = onFiles;
    return () => {
      receiver = null;
    };
  });
}

/** @param {boolean} on */
const highlight = (on) => document.body.classList.toggle("dropping", on);

// On every screen, or the browser would leave the page to show the file.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  highlight(receiver !== null);
});
addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
addEventListener("drop", (event) => {
  highlight(false);
  const found = [...(event.dataTransfer?.items ?? [])].flatMap((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return file ? [entry ? filesIn(entry) : Promise.resolve([{ path: file.name, file }])] : [];
  });
  if (!found.length) return;
  event.preventDefault();
  reporting(async () => receiver?.((await Promise.all(found)).flat()));
});
