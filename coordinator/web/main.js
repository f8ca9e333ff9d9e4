// Which view is shown, and the frame around it.

import { get, session } from "./api.js";
import { el, fill } from "./parts/dom.js";
import { failure, loading, toast } from "./parts/feedback.js";
import { icon } from "./parts/icons.js";
import { activity } from "./views/activity.js";
import { audit } from "./views/audit.js";
import { keys } from "./views/keys.js";
import { landmark } from "./views/landmark.js";
import { landmarks } from "./views/landmarks.js";
import { models } from "./views/models.js";
import { recognise } from "./views/recognise.js";
import { reference } from "./views/reference.js";
import { signIn } from "./views/sign-in.js";

const SECTIONS = [
  { path: "", title: "Recognise", picture: "camera", view: recognise, forApps: true },
  { path: "landmarks", title: "Landmarks", picture: "landmark", view: landmarks, item: landmark },
  { path: "audit", title: "Audit", picture: "audit", view: audit },
  { path: "models", title: "Models", picture: "layers", view: models },
  { path: "activity", title: "Activity", picture: "activity", view: activity },
  { path: "keys", title: "Keys", picture: "key", view: keys },
  { path: "api", title: "API", picture: "code", view: reference, forApps: true, aside: true },
];

const main = document.getElementById("view");
let me = null;
let leaving = new AbortController();

async function takeKeyFromLink() {
  const key = location.hash.match(/^#key=(.+)/)?.[1];
  if (!key) return;
  history.replaceState(null, "", "#/");
  me = null;
  await session.open(key).catch((error) => toast(error.message, "bad"));
}

function drawFrame(sections, current) {
  const link = (section) =>
    el(
      "a",
      { href: `#/${section.path}`, "aria-current": section === current && "page" },
      icon(section.picture),
      el("span", section.title),
    );
  const tabs = sections.filter((section) => !section.aside);
  const signOut = el("button", { onclick: session.close }, icon("out"), el("span", "Sign out"));
  document.body.classList.toggle("curating", tabs.length > 1);
  fill(document.getElementById("sections"), tabs.length > 1 && tabs.map(link));
  const asides = sections.filter((section) => section.aside).map(link);
  fill(document.getElementById("account"), asides, current && signOut);
}

async function currentView(signal) {
  if (!session.key) {
    me = null;
    drawFrame([]);
    return signIn(show);
  }
  me ??= await get("v1/me", signal);
  const [, path, id] = location.hash.split("/");
  const sections = SECTIONS.filter((section) => section.forApps || me.role === "admin");
  const section = sections.find((each) => each.path === path) ?? sections[0];
  drawFrame(sections, section);
  document.title = `${section.title} · Viewcone`;
  // A view that is left while its work goes on must not redraw its successor.
  const refresh = () => signal.aborted || show({ inPlace: true });
  return ((id && section.item) || section.view)({ me, id, signal, refresh });
}

async function show({ inPlace = false } = {}) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  if (!inPlace) fill(main, loading());
  await takeKeyFromLink();
  const content = await currentView(signal).catch((error) => failure(error, show));
  if (signal.aborted) return;
  fill(main, content);
  if (!inPlace) scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

addEventListener("hashchange", () => show());
addEventListener("signedout", () => show());
show();
