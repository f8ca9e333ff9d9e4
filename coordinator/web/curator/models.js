// Training, comparing, publishing and rolling back.

import { useGet } from "../core/data.js";
import { html } from "../core/view.js";
import { counted, joined, labelOf, moment } from "../core/words.js";
import { badge, button, heading } from "../parts/controls.js";
import { confirm } from "../parts/dialog.js";
import { useDrops } from "../parts/dropping.js";
import { backTo, PAGE_SIZE, rows, useList } from "../parts/lists.js";
import { empty, pending } from "../parts/notices.js";
import { thumbnail } from "../parts/pictures.js";
import { toast } from "../parts/toasts.js";
import { adders, addPhotos } from "./adding.js";
import { change } from "./changes.js";
import { TrainingNotice, trainButton } from "./jobs.js";
import { PhotoGrid } from "./photos.js";
import { overview } from "./pulse.js";

/** @param {Api["ModelView"]} model */
const failedCheck = (model) => model.held_back || model.overruled;

/** @param {Api["ModelView"]} model */
const sizeOf = (model) =>
  `${counted(model.landmarks, "landmark")}, ${counted(model.photos, "photo")}`;

/** It is refused if a colleague has published another meanwhile. @param {string} path */
function switching(path) {
  const version = overview.get()?.published?.id;
  return async () =>
    toast(`The model of ${sizeOf(await change("POST", path, { version }))} answers now`);
}

/** @param {Api["ModelView"]} model */
function publishButton(model, look = "") {
  const publish = switching(`v1/models/${model.id}/publish`);
  const warning = "It did clearly worse on the check set than the model that it was held against.";
  const overrule = () => confirm("Publish a worse model?", warning, "Publish anyway", publish);
  return !model.published && button("Publish", failedCheck(model) ? overrule : publish, look);
}

const rollBack = () =>
  confirm(
    "Roll back?",
    "The model that was published before this one will answer again.",
    "Roll back",
    switching("v1/models:rollback"),
  );

/** @param {Api["ModelView"]} model */
const described = (model) => html`
  <div>
    <strong>${sizeOf(model)}</strong>
    ${model.published && badge("Published", "good")}
    ${failedCheck(model) && badge("Worse on the check set", "warn")}
    <p class="muted">
      ${joined(
        moment(model.trained_at),
        model.recipe.method === "default"
          ? `${model.recipe.deep ? "" : "no "}learned features`
          : `${model.recipe.method} method`,
        model.id.slice(0, 8),
      )}
    </p>
  </div>
`;

export function Models() {
  /** @type {Fetched<Page<Api["ModelView"]>>} */
  const { data, error } = useList("v1/models");
  const now = overview.use();
  if (!data || !now) return pending(error);
  if (!data.total) {
    return [
      heading("Models"),
      empty(
        "layers",
        "No models yet",
        "Training builds one from the landmarks' photos.",
        trainButton(),
      ),
    ];
  }
  /** @param {Api["ModelView"]} model */
  const row = (model) => html`
    <li key=${model.id}>
      ${described(model)}
      <span class="actions">
        ${
          now.published &&
          !model.published &&
          html`
            <a class="button" href="#/models/${model.id}">Compare</a>
          `
        }
        ${publishButton(model)}
      </span>
    </li>
  `;
  return html`
    ${heading(
      "Models",
      "The published one answers. A candidate waits until you publish it.",
      now.can_roll_back && button("Roll back", rollBack),
      trainButton(),
    )}
    <${TrainingNotice} />
    ${rows(data, row, null)}
  `;
}

/** @param {string} title @param {Api["CheckChange"][]} changes @param {number} total */
const checkPhotos = (title, changes, total) =>
  total > 0 &&
  html`
    <h2>${title}: ${counted(total, "photo")}</h2>
    <ul class="tiles">
      ${changes.map(
        ({ id, landmark, before, after }) => html`
          <li class="card tile">
            ${thumbnail(id)}
            <strong dir="auto">${labelOf(landmark)}</strong>
            <span class="muted">Published: ${before ?? "unknown"}</span>
            <span class="muted">This one: ${after ?? "unknown"}</span>
          </li>
        `,
      )}
    </ul>
  `;

/** @param {{ id: string }} props */
export function Candidate({ id }) {
  /** @type {Fetched<Api["ModelReview"]>} */
  const { data, error } = useGet(`v1/models/${id}/comparison?limit=${PAGE_SIZE}`);
  overview.use();
  const back = backTo("Models", "#/models");
  if (!data) return [back, pending(error)];
  const {
    models: [before, after],
    check,
    changes,
    changed,
  } = data;
  if (after.published)
    return [
      back,
      heading("This model is published"),
      html`
        <div class="card side">${described(after)}</div>
      `,
    ];
  /** @param {Api["ModelView"]} model @param {string} title @param {number} [right] */
  const side = (model, title, right) => html`
    <div class="card side">
      <h2>${title}</h2>
      ${described(model)}
      ${
        check &&
        html`
          <p>
            <strong>${right} of ${check.photos}</strong>
            check photos right
          </p>
        `
      }
    </div>
  `;
  return html`
    ${back}
    ${heading("Compare", "What changes if you publish this model.", publishButton(after, "primary"))}
    <div class="pair">
      ${side(before, "Now", check?.right_before)}${side(after, "This model", check?.right_after)}
    </div>
    ${
      check
        ? [
            checkPhotos("Worse", check.worse, check.worse_count),
            checkPhotos("Better", check.better, check.better_count),
          ]
        : html`
            <p class="banner">
              No trial of these two against each other is on record. Train with a
              <a href="#/checks">check set</a>
              to see which photos get better and worse.
            </p>
          `
    }
    <h2>${counted(changed, "landmark")} with other photos</h2>
    ${
      changed > 0 &&
      html`
        <table class="card">
          <tr>
            <th>Landmark</th>
            <th>Photos now</th>
            <th>In this model</th>
          </tr>
          ${changes.map(
            (it) => html`
              <tr>
                <td dir="auto">${it.landmark}</td>
                <td>${it.photos_before}</td>
                <td>${it.photos_after}</td>
              </tr>
            `,
          )}
        </table>
      `
    }
    ${
      changed > changes.length &&
      html`
        <p class="muted">And ${changed - changes.length} more.</p>
      `
    }
  `;
}

export function Checks() {
  const add = (/** @type {Dropped[]} */ files) => addPhotos(files, { asChecks: true });
  useDrops(add);
  return html`
    ${heading(
      "Check set",
      "Photos that each new model is tried on, and that none learns from.",
      adders(add),
    )}
    <${PhotoGrid} list=${useList("v1/checks")} areChecks />
  `;
}
