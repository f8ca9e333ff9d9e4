// Making and revoking keys.

import { call, getAll, post } from "../api.js";
import { badge, button, choice, field, heading } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { el } from "../parts/dom.js";
import { empty } from "../parts/feedback.js";
import { counted, joined, moment } from "../parts/words.js";

const ROLES = [
  ["app", "Only recognise photos"],
  ["admin", "Change everything"],
];

const selectable = (label, value) =>
  field(label, { value, readonly: true, onfocus: (event) => event.target.select() });

const reveal = ({ name, secret }) =>
  ask({
    title: `The key for ${name}`,
    content: [
      el("p", "Copy it now: it cannot be shown again."),
      selectable("Key", secret),
      selectable("A link that opens this page with it", new URL(`#key=${secret}`, location).href),
    ],
  });

const create = (refresh) =>
  ask({
    title: "New key",
    verb: "Make key",
    content: [
      field("Who or what it is for", { name: "name", required: true }),
      choice("It may", "role", ROLES),
    ],
    async submit(fields) {
      reveal(await post("v1/keys", fields));
      refresh();
    },
  });

const revoke = (key, refresh) =>
  ask({
    title: `Revoke ${key.name}?`,
    verb: "Revoke",
    danger: true,
    content: el("p", "Whatever uses this key stops working at once."),
    submit: () => call("DELETE", `v1/keys/${key.id}`).then(refresh),
  });

export async function keys({ me, signal, refresh }) {
  const known = await getAll("v1/keys", signal);
  const maker = button(".primary", "New key", () => create(refresh));
  const summary = "An app's key can only recognise photos and read its own results.";
  if (!known.length) return [heading("Keys"), empty("key", "No keys for apps yet", summary, maker)];
  const row = (key) =>
    el(
      "li",
      el(
        "div",
        el("strong", key.name),
        " ",
        key.role === "admin" ? badge("Administrator", "warn") : badge("App"),
        el(
          "p.muted",
          joined(
            moment(key.created_at),
            key.per_minute && `${counted(key.per_minute, "request")} a minute`,
          ),
        ),
      ),
      key.id === me.id
        ? badge("In use here", "good")
        : button(".danger", "Revoke", () => revoke(key, refresh)),
    );
  return [heading("Keys", summary, maker), el("ul.card.rows", known.map(row))];
}
