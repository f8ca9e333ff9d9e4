// Photos by the thousand: search, sort, select many, and act on them.

import { route } from "../core/route.js";
import { html } from "../core/view.js";
import { counted, fileName, joined, labelOf } from "../core/words.js";
import { button, choice, field, heading } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { filter, searchBox, tiles, useList } from "../parts/lists.js";
import { empty, pending } from "../parts/notices.js";
import { thumbnail } from "../parts/pictures.js";
import { toast } from "../parts/toasts.js";
import { change, undoably } from "./changes.js";
import { TrainingNotice } from "./jobs.js";
import { bodyFor, movePhotos, openPhoto, removePhotos } from "./photo.js";
import { useSelection } from "./selection.js";

const BY_ARRIVAL = { oldest: "Added first", newest: "Added last" };
const ORDERS = { ...BY_ARRIVAL, name: "File name", taken: "Time taken" };
const SHOWING = { "": "As they are", true: "Yes", false: "No" };

/** @param {Api["PhotoView"][]} photos */
const credit = (photos) =>
  ask({
    title: `Credit ${counted(photos.length, "photo")}`,
    verb: "Save",
    content: [
      html`
        <div class="pair">
          ${["Author", "Licence"].map((label) =>
            field(label, { name: label.toLowerCase(), placeholder: "As they are" }),
          )}
        </div>
      `,
      choice("Apps may show them", SHOWING, { name: "showable" }),
    ],
    async submit(answers) {
      const given = Object.entries(answers).filter(([, value]) => value.trim());
      const saved = await change(
        "POST",
        "v1/photos:credit",
        bodyFor(photos, Object.fromEntries(given)),
      );
      toast(`Saved ${counted(saved.photos.length, "photo")}`);
    },
  });

/**
 * @param {object} props
 * @param {Fetched<Page<Api["PhotoView"]>>} props.list
 * @param {string} [props.landmark] Without it, each photo says its own.
 * @param {boolean} [props.areChecks]
 */
export function PhotoGrid({ list: { data, error }, landmark, areChecks }) {
  const { search } = route.use().query;
  const path = areChecks ? "v1/checks" : "v1/photos";
  const { chosen, ticked, toggle, selectAll, clear } = useSelection(data, path, {
    landmark,
    search,
  });
  if (!data) return pending(error);
  if (!data.total && !search) {
    return empty("photo", "No photos yet", "Add some, or drop them on this page.");
  }

  /** @param {Api["PhotoView"]} photo */
  function tile(photo) {
    const name = fileName(photo.photo);
    const onTick = (/** @type {MouseEvent} */ event) => toggle(photo.id, event);
    return html`
      <li key=${photo.id} class="selectable">
        <button class="card tile" onClick=${areChecks ? onTick : () => openPhoto(photo)}>
          ${thumbnail(photo.id)}
          ${
            !landmark &&
            html`
              <strong class="clipped" dir="auto">${labelOf(photo.landmark)}</strong>
            `
          }
          <span class="muted clipped">${joined(name, photo.author, photo.licence)}</span>
          ${
            photo.showable &&
            html`
              <span class="flag" role="img" aria-label="Apps may show it">${icon("eye")}</span>
            `
          }
        </button>
        <label class="tick">
          <input
            type="checkbox"
            aria-label="Select ${name}"
            checked=${ticked.has(photo.id)}
            onClick=${onTick}
          />
        </label>
      </li>
    `;
  }

  const actions = areChecks
    ? button(
        "Remove",
        () => undoably("POST", "v1/checks:remove", bodyFor(chosen)).then(clear),
        "danger",
      )
    : [
        button("Move", () => movePhotos(chosen, landmark, clear)),
        button("Credit", () => credit(chosen)),
        button("Remove", () => removePhotos(chosen, clear), "danger"),
      ];
  return html`
    <div class="stack">
      <div class="toolbar">
        ${
          !areChecks && [
            searchBox("Find by file name, id or author"),
            filter("Sort by", "sort", landmark || search ? ORDERS : BY_ARRIVAL),
          ]
        }
        ${button(`Select all ${data.total.toLocaleString("en")}`, selectAll)}
      </div>
      ${
        chosen.length > 0 &&
        html`
          <div class="card selection actions" role="group" aria-label="Selection">
            <strong role="status">${chosen.length.toLocaleString("en")} selected</strong>
            ${actions}${button("Clear", clear)}
          </div>
        `
      }
      ${tiles(data, tile, "No photo has those words.")}
    </div>
  `;
}

export function Photos() {
  const { search, sort = "" } = route.use().query;
  const list = useList("v1/photos", { sort: search || sort in BY_ARRIVAL ? sort : null });
  return html`
    ${heading("Photos", list.data && counted(list.data.total, "photo"))}
    <${TrainingNotice} />
    <${PhotoGrid} list=${list} />
  `;
}
