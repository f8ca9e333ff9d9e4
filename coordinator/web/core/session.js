// Which key this tab uses. A link's key waits in the tab until the server has accepted it, and
// stays there if this browser holds an administrator's: that one is shown only once.

import { call, credentials, Failure } from "./api.js";

const SLOT = "viewcone.key";

function load() {
  const key = sessionStorage.getItem(SLOT) ?? localStorage.getItem(SLOT) ?? "";
  credentials.set({ key, refused: false });
}

/** @param {string} text A key, or a whole link. */
export function enterKey(text) {
  // A header holds only ASCII. What is left of a mistyped key is refused like any other.
  sessionStorage.setItem(SLOT, text.replace(/.*#key=/, "").replace(/[^!-~]/g, ""));
  load();
}

/** Keep an accepted key for later visits. @param {Api["Key"]} accepted */
export async function remember({ role }) {
  const [key, held] = [sessionStorage.getItem(SLOT), localStorage.getItem(SLOT)];
  if (!key || (held && role !== "admin" && (await mayBeAdmin(held)))) return;
  localStorage.setItem(SLOT, key);
  sessionStorage.removeItem(SLOT);
}

/** @param {string} key */
const mayBeAdmin = (key) =>
  call("GET", "v1/me", { key }).then(
    ({ role }) => role === "admin",
    (error) => !(error instanceof Failure && error.status === 401),
  );

export const holdsAnotherKey = () =>
  (localStorage.getItem(SLOT) ?? credentials.get().key) !== credentials.get().key;

export function returnToHeldKey() {
  sessionStorage.removeItem(SLOT);
  load();
}

export function signOut() {
  localStorage.removeItem(SLOT);
  returnToHeldKey();
}

function takeKeyFromLink() {
  if (!location.hash.startsWith("#key=")) return;
  enterKey(location.hash);
  history.replaceState(null, "", "#/");
}

load();
takeKeyFromLink();
addEventListener("hashchange", takeKeyFromLink);
