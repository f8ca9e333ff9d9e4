// Which key this tab uses. A link's key waits in the tab until the server has accepted it, and
// stays there if this browser holds an administrator's: that one is shown only once.

import { call, credentials, Failure } from "./api.js";
import { shared } from "./view.js";

const SLOT = "viewcone.key";

/** What this tab's key is limited to. Such a curator is not offered what concerns everyone. */
export const scope = shared(/** @type {string | null | undefined} */ (null));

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
export async function remember(accepted) {
  const [key, held] = [sessionStorage.getItem(SLOT), localStorage.getItem(SLOT)];
  if (!key || (held && !isAdmin(accepted) && (await mayBeAdmin(held)))) return;
  localStorage.setItem(SLOT, key);
  sessionStorage.removeItem(SLOT);
}

/** @param {Api["Key"]} key */
const isAdmin = ({ role, only }) => role === "admin" && !only;

/** @param {string} key */
const mayBeAdmin = (key) =>
  call("GET", "v1/me", { key }).then(
    isAdmin,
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
