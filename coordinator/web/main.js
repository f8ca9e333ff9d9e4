// Who is here: a curator, a visitor, or someone whose key does not work.

// First, so that a link's key has left the address before anything reads it.
import "./core/session.js";

import { credentials } from "./core/api.js";
import { useGet } from "./core/data.js";
import { loadPhrases, speakEnglish, t } from "./core/language.js";
import { route } from "./core/route.js";
import { holdsAnotherKey, remember, returnToHeldKey, scope } from "./core/session.js";
import { html, render, useEffect, useState } from "./core/view.js";
import { keepSending } from "./offline/outbox.js";
import { keepUpToDate, useSaved } from "./offline/saved.js";
import { button } from "./parts/controls.js";
import { Dialogs } from "./parts/dialog.js";
import { Frame } from "./parts/frame.js";
import { empty, pending } from "./parts/notices.js";
import { Reference } from "./parts/reference.js";
import { Toasts } from "./parts/toasts.js";
import { Recognise } from "./visitor/recognise.js";
import { SignIn } from "./visitor/sign-in.js";

/** @param {Content} content */
function framed(content) {
  const account =
    holdsAnotherKey() &&
    html`
      <button onClick=${returnToHeldKey}>${t("Back to your own key")}</button>
    `;
  return html`
    <${Frame} account=${account}>${content}<//>
  `;
}

function SignedIn() {
  /** @type {Fetched<Api["Key"]>} */
  const { data, error } = useGet("v1/me");
  const kept = useSaved();
  const me = data ?? kept?.me;
  const [desk, setDesk] = useState(/** @type {Content} */ (null));
  const [, setRemembered] = useState(false);
  const { screen } = route.use();
  useEffect(() => {
    if (me) remember(me).then(() => setRemembered(true));
    if (me?.role !== "admin") return;
    speakEnglish();
    scope.set(me.only);
    const reload = button("Try again", () => location.reload());
    import("./curator/desk.js").then(
      ({ Desk }) =>
        setDesk(html`
          <${Desk} me=${me} />
        `),
      () =>
        setDesk(framed(empty("warning", "The page did not load", "Check the connection.", reload))),
    );
  }, [me?.id]);
  if (me?.role === "app")
    return framed(html`
      <${screen === "api" ? Reference : Recognise} maySave=${me.offline} />
    `);
  return desk ?? framed(pending(error));
}

function Page() {
  const { key, refused } = credentials.use();
  return html`
    ${
      key && !refused
        ? html`
            <${SignedIn} key=${key} />
          `
        : framed(html`
            <${SignIn} refused=${refused} />
          `)
    }
    <${Dialogs} />
    <${Toasts} />
  `;
}

await loadPhrases();
render(
  html`
    <${Page} />
  `,
  document.body.appendChild(document.createElement("div")),
);
keepUpToDate();
keepSending();
