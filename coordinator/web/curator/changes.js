// How a curator changes anything: the screen follows, and a removal comes with its undo.

import { call, Failure, get, post, send } from "../core/api.js";
import { toast } from "../parts/notices.js";
import { look } from "./pulse.js";

/**
 * The reply comes once the screen shows the outcome, so a button stays busy until then.
 * @param {Parameters<typeof call>} request
 */
export async function change(...request) {
  try {
    return await call(...request);
  } finally {
    await look(true);
  }
}

/** For a removal, a move, a merge or a dismissal. @param {Parameters<typeof send>} request */
export async function undoably(...request) {
  const { headers } = await send(...request).finally(() => look(true));
  const id = headers.get("Change-Id");
  if (!id) return toast("Nothing changed: that was done already, or it is gone");
  const made = await get(`v1/changes/${id}`).catch(() => ({ id, summary: "done" }));
  toast(made.summary, { label: "Undo", work: () => undo(made) });
}

/** @param {Api["ChangeView"]} made */
export async function undo(made) {
  const { left_out } = await post(`v1/changes/${made.id}/undo`).finally(() => look(true));
  toast(left_out ? `Undone, but for ${left_out} that changed or went since` : "Undone");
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
        const [before, latest] = [valuesOf(seen), await get(path)];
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
