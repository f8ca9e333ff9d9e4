// A curator's screens, and the frame around them. A visitor's phone loads none of this.

import { route } from "../core/route.js";
import { signOut } from "../core/session.js";
import { html, useEffect } from "../core/view.js";
import { confirm } from "../parts/dialog.js";
import { Frame } from "../parts/frame.js";
import { icon } from "../parts/icons.js";
import { Reference } from "../parts/reference.js";
import { dismiss } from "../parts/toasts.js";
import { Recognise } from "../visitor/recognise.js";
import { Changes, Jobs } from "./activity.js";
import { addPhotos } from "./adding.js";
import { Audit } from "./audit.js";
import { Coverage } from "./coverage.js";
import { FieldReport } from "./field-report.js";
import { Inbox } from "./inbox.js";
import { UnderWay } from "./jobs.js";
import { Keys } from "./keys.js";
import { Label } from "./label.js";
import { Landmark } from "./landmark.js";
import { Landmarks } from "./landmarks.js";
import { Candidate, Checks, Models } from "./models.js";
import { Photos } from "./photos.js";
import { watch } from "./pulse.js";
import { Regions } from "./regions.js";

/** @typedef {[path: string, title: string, list: Function, item?: Function]} Screen */

/** @type {[title: string, picture: import("../parts/icons.js").Icon, ...screens: Screen[]][]} */
const SECTIONS = [
  ["Recognise", "camera", ["", "Recognise", Recognise]],
  [
    "Landmarks",
    "landmark",
    ["landmarks", "Landmarks", Landmarks, Landmark],
    ["photos", "Photos", Photos, Regions],
    ["label", "Label a pile", Label],
  ],
  [
    "Review",
    "audit",
    ["inbox", "Inbox", Inbox],
    ["audit", "Audit", Audit],
    ["field", "Field report", FieldReport],
    ["coverage", "To photograph", Coverage],
  ],
  ["Models", "layers", ["models", "Models", Models, Candidate], ["checks", "Check set", Checks]],
  ["Activity", "activity", ["activity", "Jobs", Jobs], ["changes", "Changes", Changes]],
  ["Keys", "key", ["keys", "Keys", Keys]],
  ["API", "code", ["api", "API", Reference]],
];

const leave = () =>
  confirm(
    "Sign out?",
    "You will need an administrator's key to come back, and this one cannot be shown again.",
    "Sign out",
    signOut,
  );

/** @param {{ me: Api["Key"] }} props */
export function Desk({ me }) {
  const { screen, id } = route.use();
  const sections = SECTIONS.filter(([name]) => !(me.only && ["Models", "Keys"].includes(name)));
  const section =
    sections.find(([, , ...all]) => all.some(([path]) => path === screen)) ?? sections[0];
  const [, , ...screens] = section;
  const [path, title, List, Item] = screens.find(([each]) => each === screen) ?? screens[0];
  useEffect(watch, []);
  useEffect(() => () => dismiss(() => true), []);
  useEffect(() => {
    document.title = `${title} · Viewcone`;
  }, [title]);
  const links = sections.map(
    ([name, picture, [to]]) => html`
      <a href="#/${to}" aria-current=${name === section[0] && "page"}>
        ${icon(picture)}
        <span>${name}</span>
      </a>
    `,
  );
  const tabs = screens.map(
    ([to, name]) => html`
      <a href="#/${to}" aria-current=${to === path && "page"}>${name}</a>
    `,
  );
  const account = [
    links.at(-1),
    html`
      <button onClick=${leave}>
        ${icon("out")}
        <span>Sign out</span>
      </button>
    `,
  ];
  return html`
    <${Frame} sections=${links.slice(0, -1)} account=${account}>
      ${
        tabs.length > 1 &&
        !id &&
        html`
          <nav class="tabs" aria-label=${section[0]}>${tabs}</nav>
        `
      }
      <${UnderWay} />
      <${(id && Item) || List} key=${id} id=${id} me=${me} adopt=${addPhotos} />
    <//>
  `;
}
