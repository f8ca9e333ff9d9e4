// How a curator changes anything: it goes to the server at once, and the undo is the server's.

import { Failure, get, insist, persistently } from "../core/api.js";
import { useGet } from "../core/data.js";
import { html, useEffect } from "../core/view.js";
import { counted } from "../core/words.js";
import { useOnce } from "../parts/controls.js";
import { BRIEF_MS, dismiss, said, show, toast } from "../parts/toasts.js";
import { look } from "./pulse.js";

/**
 * It ends once the screen shows the outcome, so a button stays busy until then.
 * @param {Parameters<typeof insist>} request
 */
const made = (...request) => insist(...request).finally(() => look(true));

/** @param {Parameters<typeof insist>} request */
export const change = async (...request) => (await made(...request)).reply;

/** For what goes in the list of changes. @param {Parameters<typeof insist>} request */
export async function undoably(...request) {
  const { reply, headers } = await made(...request);
  const id = headers.get("Change-Id");
  if (id) announce(id);
  else if (!reply.failures?.length) toast("Nothing changed: that was done already, or it is gone");
  return reply;
}

/** @param {string} id A change's. */
export const undo = (id) => change("POST", `v1/changes/${id}/undo`);

/** @param {Api["ChangeView"]} made */
export const undoneInWords = ({ left_out }) =>
  left_out ? `Undone, but for ${counted(left_out, "photo")} that changed or went since` : "Undone";

/** @param {{ id: string, onOver: () => void }} props */
function Outcome({ id, onOver }) {
  /** @type {Fetched<Api["ChangeView"]>} */
  const { data } = useGet(`v1/changes/${id}`);
  const [once, isBusy] = useOnce();
  useEffect(() => void (data?.undone && setTimeout(onOver, BRIEF_MS)), [data?.undone]);
  if (data?.undone) return said(undoneInWords(data));
  const onClick = () => once(() => undo(id));
  return [
    said(data?.summary ?? "Done"),
    data?.undoable !== false &&
      html`
        <button aria-keyshortcuts="U" aria-busy=${isBusy} onClick=${onClick}>Undo</button>
      `,
  ];
}

/** @param {string} id A change's. */
export function announce(id) {
  const onOver = () => dismiss((it) => it.content === content);
  /** @type {Content} */
  const content = html`
    <${Outcome} id=${id} onOver=${onOver} />
  `;
  show({ content });
}

/**
 * Save only what differs from what the form began with. If a colleague has changed other things
 * since, both changes stand. If the same, it is refused once, and says what stands now.
 * @template {{ version: string }} Thing
 * @param {string} path
 * @param {Thing} seen
 * @param {(thing: Thing) => Record<string, unknown>} valuesOf Flat, by what the form calls each.
 */
export function editor(path, seen, valuesOf) {
  const shown = valuesOf(seen);
  /** @param {Attributes} wanted @param {(changes: any) => object} bodyOf */
  return async function save(wanted, bodyOf) {
    const names = Object.keys({ ...shown, ...wanted }).filter((it) => wanted[it] !== shown[it]);
    const body = bodyOf(Object.fromEntries(names.map((name) => [name, wanted[name] ?? ""])));
    while (names.length) {
      try {
        return await change("PATCH", path, { body, version: seen.version });
      } catch (error) {
        if (!(error instanceof Failure && error.status === 412)) throw error;
        const [before, latest] = [valuesOf(seen), await persistently(() => get(path))];
        if (latest.version === seen.version) throw error;
        seen = latest;
        const now = valuesOf(seen);
        const clash = names.find(
          (name) => now[name] !== before[name] && now[name] !== wanted[name],
        );
        if (clash) {
          const what = `${clash.replace(/^field:/, "")} to “${now[clash] ?? ""}”`;
          throw new Error(`Someone has just changed the ${what}. Save again to replace that.`);
        }
      }
    }
  };
}
