// Which of the landmarks' fields apps see.

import { get } from "../core/api.js";
import { html } from "../core/view.js";
import { counted } from "../core/words.js";
import { checkbox } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { toast } from "../parts/toasts.js";
import { change } from "./changes.js";

async function everyField() {
  const fields = [];
  for (let offset = /** @type {number | null} */ (0); offset !== null;) {
    /** @type {Page<Api["FieldUse"]>} */
    const page = await get(`v1/landmarks:fields?limit=1000&offset=${offset}`);
    fields.push(...page.items);
    offset = page.next_offset;
  }
  return fields;
}

/** Only what is changed here is sent, so a colleague's other choices stand. */
export async function chooseFields() {
  const fields = await everyField();
  if (!fields.length) return toast("No landmark has a field yet");
  const boxes = fields.map(({ name, published, landmarks }, index) =>
    checkbox(
      html`
        <bdi>${name}</bdi>
        <span class="muted">· ${counted(landmarks, "landmark")}</span>
      `,
      { name: index, defaultChecked: published },
    ),
  );
  ask({
    title: "Fields that apps see",
    verb: "Save",
    content: html`
      <p>Anyone with a visitor's link can read a ticked field, of every landmark.</p>
      <div class="scrolling">${boxes}</div>
    `,
    async submit(ticked) {
      const changed = fields.filter(({ published }, index) => published !== index in ticked);
      for (const [verb, was] of Object.entries({ unpublish: true, publish: false })) {
        const names = changed.filter((it) => it.published === was).map((it) => it.name);
        if (names.length) await change("POST", `v1/landmarks:${verb}`, { body: { fields: names } });
      }
    },
  });
}
