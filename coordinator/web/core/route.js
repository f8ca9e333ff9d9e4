// The address holds all of a screen's place, so Back, a reload and a shared link return to it.

import { withQuery } from "./api.js";
import { settled } from "./data.js";
import { shared } from "./view.js";

function current() {
  const [address, search] = location.hash.split("?");
  const [, screen = "", id] = address.split("/");
  return { address, screen, id, query: Object.fromEntries(new URLSearchParams(search)) };
}

export const route = shared(current());

/** @type {Map<string, string>} */
const lastVisits = new Map();
/** @type {Map<string, number>} */
const scrolls = new Map();

/** A list's address, with the search and the page that it was left at. @param {string} address */
export const lastVisit = (address) => lastVisits.get(address) ?? address;

/** @param {Attributes} changes */
export function setQuery(changes) {
  const { address, query } = route.get();
  history.replaceState(null, "", withQuery(address, { ...query, offset: null, ...changes }));
  route.set(current());
  lastVisits.set(address, location.hash);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", async ({ oldURL }) => {
  scrolls.set(new URL(oldURL).hash, scrollY);
  const arrived = current();
  route.set(arrived);
  lastVisits.set(arrived.address, location.hash);
  document.querySelector("main")?.focus({ preventScroll: true });
  scrollTo(0, 0);
  const place = scrolls.get(location.hash);
  if (!place) return;
  await settled();
  if (route.get() === arrived) scrollTo(0, place);
});
lastVisits.set(route.get().address, location.hash);
