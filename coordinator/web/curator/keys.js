// Making and revoking keys.

import { html, useState } from "../core/view.js";
import { counted, joined, moment } from "../core/words.js";
import { badge, button, checkbox, choice, download, field, heading } from "../parts/controls.js";
import { ask, confirm } from "../parts/dialog.js";
import { rows, useList } from "../parts/lists.js";
import { empty, pending } from "../parts/notices.js";
import { change } from "./changes.js";

const ROLES = { app: "Recognise photos, as a visitor or an app", admin: "Change everything" };
const OFFLINE = "Phones may save what was learnt, from private photos too, to work offline";
const SUMMARY = "A visitor's key can recognise photos and send feedback, and changes nothing.";

/** @param {{ label: string, value: string }} props */
function Copyable({ label, value }) {
  const [isCopied, setCopied] = useState(false);
  /** @param {Event & { currentTarget: HTMLElement }} event */
  async function copy({ currentTarget }) {
    currentTarget.parentElement?.querySelector("input")?.select();
    // Without HTTPS, a browser has only the older way.
    const copied = navigator.clipboard?.writeText(value).then(
      () => true,
      () => false,
    );
    setCopied((await copied) || document.execCommand("copy"));
  }
  return html`
    <div class="beside">
      ${field(label, { value, readonly: true })}
      <button
        type="button"
        class="button"
        aria-label="Copy the ${label.toLowerCase()}"
        onClick=${copy}
      >
        ${isCopied ? "Copied" : "Copy"}
      </button>
    </div>
  `;
}

/** @param {string} link */
async function qrCode(link) {
  const { renderSVG } = await import("../vendor/uqr.js");
  const drawing = new Blob([renderSVG(link, { border: 4, ecc: "M" })], { type: "image/svg+xml" });
  const isLocal = /^(localhost|127\.|\[::1])/.test(location.hostname);
  return html`
    <figure class="qr">
      <img src=${URL.createObjectURL(drawing)} alt="The link as a QR code" />
      ${button("Download the QR code", () => download(drawing, "viewcone.svg"))}
      ${
        isLocal &&
        html`
          <figcaption class="muted">
            This address works only on this computer. For phones, open this page by its public
            address first.
          </figcaption>
        `
      }
    </figure>
  `;
}

const create = () =>
  ask({
    title: "New key",
    verb: "Make key",
    content: [
      field("Who or what it is for", { name: "name", required: true }),
      choice("It may", ROLES, { name: "role" }),
      field("Only the landmarks with a field's value", {
        name: "only",
        placeholder: "All, or such as city=Stockholm",
      }),
      checkbox(OFFLINE, { name: "offline" }),
    ],
    async submit({ only, offline, ...rest }) {
      const body = { ...rest, only: only.trim() || null, offline: !!offline };
      /** @type {Api["NewKey"]} */
      const { name, role, secret } = await change("POST", "v1/keys", { body });
      const link = new URL(`#key=${secret}`, location.href).href;
      ask({
        title: `The key for ${name}`,
        content: html`
          <p>Copy it now: it cannot be shown again.</p>
          <${Copyable} label="Key" value=${secret} />
          <${Copyable} label="Link" value=${link} />
          ${role === "app" && (await qrCode(link).catch(() => null))}
        `,
      });
    },
  });

/** @param {Api["Key"]} key */
const revoke = ({ id, name }) =>
  confirm(
    `Revoke ${name}?`,
    "Its links and QR codes stop working at once, and for good.",
    "Revoke",
    () => change("DELETE", `v1/keys/${id}`),
  );

/** @param {Api["Key"]} key */
const switchOffline = ({ id, name, offline }) =>
  ask({
    title: `Offline use of ${name}`,
    verb: "Save",
    content: checkbox(OFFLINE, { name: "offline", defaultChecked: offline }),
    submit: (fields) => change("PATCH", `v1/keys/${id}`, { body: { offline: !!fields.offline } }),
  });

/** @param {{ me: Api["Key"] }} props */
export function Keys({ me }) {
  /** @type {Fetched<Page<Api["Key"]>>} */
  const { data, error } = useList("v1/keys");
  if (!data) return pending(error);
  const none = empty(
    "key",
    "No keys for visitors yet",
    "A new one comes with a link and a QR code.",
  );
  const maker = button("New key", create, "primary");
  /** @param {Api["Key"]} key */
  const row = (key) => html`
    <li key=${key.id}>
      <div>
        <strong dir="auto">${key.name}</strong>
        ${key.role === "admin" ? badge(key.only ? "Curator" : "Administrator", "warn") : badge("Visitors")}
        <p class="muted">
          ${joined(
            key.only && `Only ${key.only}`,
            key.offline && "Works offline",
            key.created_at && moment(key.created_at),
            key.per_minute && `${counted(key.per_minute, "request")} a minute`,
          )}
        </p>
      </div>
      ${key.role === "app" && button("Offline…", () => switchOffline(key))}
      ${key.id === me.id ? badge("In use here", "good") : button("Revoke", () => revoke(key), "danger")}
    </li>
  `;
  return [heading("Keys", SUMMARY, maker), rows(data, row, none)];
}
