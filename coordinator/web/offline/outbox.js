// Feedback on the phone's own answers. It is stored until the server has it, even if the page is
// closed. An answer first gets an id from the server, and under that its feedback counts once.

import { call, credentials, Failure, formOf, keysEnd, post } from "../core/api.js";
import { shared } from "../core/view.js";
import { canSave } from "./saved.js";

const RETRY_MS = 15_000;

const name = () => `viewcone outbox ${new URL("./", location.href).pathname} ${keysEnd()}`;
/** @param {string} id The phone's own. */
const slot = (id) => `viewcone.answer.${id}`;

/** By the phone's id, what became of a photo that this tab has sent on. */
export const receipts = shared(/** @type {Record<string, boolean>} */ ({}));

/** @param {import("./answers.js").Answer} answer @param {Attributes} fields */
export async function putInOutbox({ id, model, candidates: [first], landmark }, fields) {
  const { landmark_id, score } = first;
  const answer = JSON.stringify({ model, landmark_id, score, named: landmark !== null });
  const place = `outbox/${id}/${fields.photo ? "photo" : "verdict"}`;
  await (await caches.open(name())).put(place, new Response(formOf({ ...fields, answer })));
  sendOutbox();
}

/** @param {string} id @param {FormData} form @param {string} key */
async function deliver(id, form, key) {
  const answer = JSON.parse(`${form.get("answer")}`);
  form.delete("answer");
  if (!localStorage.getItem(slot(id))) {
    localStorage.setItem(slot(id), (await post("v1/answers", answer, { key })).id);
  }
  const path = `v1/answers/${localStorage.getItem(slot(id))}/feedback`;
  return (await call("POST", path, { body: form, key })).photo_kept;
}

async function sendOutbox() {
  const [{ key }, cacheName] = [credentials.get(), name()];
  if (!(await caches.has(cacheName))) return;
  await navigator.locks.request(cacheName, async () => {
    const outbox = await caches.open(cacheName);
    for (const request of await outbox.keys()) {
      const [id, part] = request.url.split("/").slice(-2);
      const form = await (await outbox.match(request))?.formData();
      let isKept = false;
      try {
        isKept = form && (await deliver(id, form, key));
      } catch (error) {
        // What the server refuses, such as feedback on a landmark that has gone, is dropped.
        if (!(error instanceof Failure) || error.isPassing || error.status >= 500) return;
      }
      await outbox.delete(request);
      if (part === "photo") receipts.set({ ...receipts.get(), [id]: isKept });
    }
  });
}

/** Takes an answer's feedback out, and gives its id on the server if any may have got there. */
export async function withdrawn(/** @type {string} */ id) {
  if (id.includes(".")) return id; // as only the server's own ids do
  const outbox = await caches.open(name());
  for (const part of ["verdict", "photo"]) await outbox.delete(`outbox/${id}/${part}`);
  return navigator.locks.request(name(), () => localStorage.getItem(slot(id)));
}

export function keepSending() {
  if (!canSave) return;
  addEventListener("online", sendOutbox);
  const again = () => sendOutbox().finally(() => setTimeout(again, RETRY_MS));
  again();
}
