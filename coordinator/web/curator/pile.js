// A pile of photos on its way to landmarks. The server groups it, and only this page has its files.

import { formOf, persistently, post, resultOf } from "../core/api.js";
import { shared } from "../core/view.js";
import { fileName } from "../core/words.js";
import { prepared } from "../phone/prepare.js";
import { batchesOf, bytesOf, grouped, withSidecars } from "./files.js";
import { look } from "./pulse.js";
import { uploading } from "./uploads.js";

// What one request may hold. Photos are grouped only with those that they were sent with.
const PART = { files: 1000, bytes: 240 * 2 ** 20 };

/** @typedef {import("./files.js").Photo} Photo */
/**
 * @typedef {object} Group
 * @property {Photo[]} photos
 * @property {boolean} isOnePlace False for photos that match no other.
 * @property {Api["Proposal"]} [proposal]
 */

export const groups = shared(/** @type {Group[]} */ ([]));

addEventListener("beforeunload", (event) => groups.get().length && event.preventDefault());

/**
 * Its folder is its number, by which its proposal finds it.
 * @param {Photo} photo
 * @param {number} at
 */
function numbered(photo, at) {
  /** @param {Dropped} entry */
  const renamed = (entry) => ({ ...entry, path: `${at}/${fileName(entry.path)}` });
  return { ...renamed(photo), sidecars: photo.sidecars?.map(renamed) };
}

/** @param {Api["Proposal"][]} proposals @param {Photo[]} photos @returns {Group[]} */
function groupsOf(proposals, photos) {
  const found = grouped(proposals, (it) => `${it.group ?? ""}/${it.landmark_id ?? ""}`);
  return [...found.values()].map((members) => ({
    photos: members.map(({ photo }) => photos[Number.parseInt(photo, 10)]),
    isOnePlace: Boolean(members[0].group || members[0].landmark_id),
    proposal: members.find(({ landmark_id }) => landmark_id),
  }));
}

/** Adds the pile's groups, and gives the files that failed. @param {Photo[]} photos */
export const labelPile = (photos) =>
  uploading(photos.length, async ({ stop: { signal } }, onSent) => {
    const sent = photos.map(numbered);
    for (const photo of bytesOf(sent) > PART.bytes ? sent : []) {
      signal.throwIfAborted();
      photo.file = await prepared(photo.file, true);
    }
    const failures = [];
    for (const part of batchesOf(sent, PART)) {
      const [form, options] = [formOf({}, withSidecars(part)), { signal, patience: 600_000 }];
      const job = await persistently(() => post("v1/photos:label", form, options));
      onSent(part.length);
      look();
      /** @type {Api["LabelResult"]} */
      const result = await resultOf(job, signal);
      const rank = (/** @type {Group} */ it) => (it.isOnePlace ? it.photos.length : 0);
      const found = groupsOf(result.proposals, photos).sort((a, b) => rank(b) - rank(a));
      groups.set([...groups.get(), ...found]);
      failures.push(...result.failures.map((it) => ({ ...it, photo: fileName(it.photo) })));
    }
    return failures;
  });
