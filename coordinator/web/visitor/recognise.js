// Take or pick a photo, and see what it shows.

import { Failure, persistently } from "../core/api.js";
import { t } from "../core/language.js";
import { html, useEffect, useRef, useState } from "../core/view.js";
import { sentence } from "../core/words.js";
import { answerOnPhone } from "../offline/answers.js";
import { canSave } from "../offline/saved.js";
import { Saving } from "../offline/saving.js";
import { button, chooser } from "../parts/controls.js";
import { useDrops } from "../parts/dropping.js";
import { icon } from "../parts/icons.js";
import { empty, loading } from "../parts/notices.js";
import { decoded, jpegOf, pictureOf } from "../parts/pictures.js";
import { prepared } from "../phone/prepare.js";
import { liveTags } from "../phone/sensors.js";
import { mayLocate, SensorSwitch } from "../phone/switch.js";
import { Answer } from "./answer.js";
import { answerOfServer, orSaved } from "./asking.js";
import { canGoLive, Live } from "./live.js";
import { showNearby } from "./nearby.js";
import { partLabels } from "./parts.js";
import { SentPhotos } from "./sent.js";

// Some browsers offer the gallery where they were asked for the camera.
const JUST_TAKEN_MS = 120_000;
const PATIENCE_MS = 60_000;

/**
 * @typedef {object} Query
 * @property {File} file
 * @property {File} [photo] What was sent of it.
 * @property {Tags | null} [tags] The phone's, if they were sent.
 * @property {import("../parts/pictures.js").Picture} [picture]
 * @property {import("../offline/answers.js").Answer} [answer]
 * @property {Error} [hindrance] Why it is being sent again.
 * @property {Error} [error]
 */

/** @param {File} photo @param {Tags | null | undefined} tags @param {(news: Partial<Query>) => void} note */
async function askPhone(photo, tags, note) {
  const image = await decoded(photo).catch(() => {
    throw new Error(t("That file cannot be read as a photo."));
  });
  note({ picture: { url: image.src, width: image.width, height: image.height } });
  return answerOnPhone(image, tags);
}

const invitation = () => html`
  <div class="invitation">
    <svg viewBox="0 0 240 170" aria-hidden="true">
      <path class="cone" d="M120 156 38 42a140 140 0 0 1 164 0z" />
      <path
        class="building"
        d="M92 58l28-16 28 16zM99 65v22M113 65v22M127 65v22M141 65v22M91 94h58"
      />
      <circle cx="120" cy="156" r="7" />
    </svg>
    <h1>${t("What is that building?")}</h1>
    <p class="muted on-phones">${t("Take a photo of it, or pick one that you have.")}</p>
    <p class="muted on-desktops">${t("Pick a photo of it, or drop one anywhere on this page.")}</p>
  </div>
`;

/** @param {Query} query */
function stage({ file, picture, answer }) {
  if (!picture)
    return html`
      <div class="query"><p class="muted">${file.name}</p></div>
    `;
  const labels = partLabels(answer?.parts ?? [], Math.max(picture.width, picture.height));
  const outlines = answer?.visible.map(
    ({ outline }) =>
      outline &&
      html`
        <polygon points=${outline.join(" ")} />
      `,
  );
  return html`
    <div class="query">
      <img src=${picture.url} alt=${t("What you photographed")} />
      <svg class="outline" viewBox="0 0 ${picture.width} ${picture.height}" aria-hidden="true">
        ${labels.length ? labels : outlines}
      </svg>
    </div>
  `;
}

/**
 * A curator can `adopt` a photo.
 * @param {{ adopt?: (files: Dropped[]) => void, maySave?: boolean }} props
 */
export function Recognise({ adopt, maySave }) {
  const [isLive, setLive] = useState(false);
  const [query, setQuery] = useState(/** @type {Query | null} */ (null));
  const asking = useRef(new AbortController());
  useEffect(() => () => asking.current.abort(), []);
  useEffect(() => () => URL.revokeObjectURL(`${query?.picture?.url}`), [query?.picture]);

  function cancel() {
    asking.current.abort();
    setQuery(null);
  }

  /** @param {File} file @param {Promise<Tags | null> | Query["tags"]} [live] */
  async function look(file, live) {
    asking.current.abort();
    asking.current = new AbortController();
    const [{ signal }, waiting] = [asking.current, new AbortController()];
    /** @param {Partial<Query>} news */
    const note = (news) => signal.aborted || setQuery((known) => known && { ...known, ...news });
    signal.addEventListener("abort", () => waiting.abort());
    setTimeout(
      () => waiting.abort(new Error(t("No answer came. Check the connection."))),
      PATIENCE_MS,
    );
    setQuery({ file });
    setLive(false);
    scrollTo(0, 0);
    try {
      const [tags, context] = [await live, mayLocate()];
      const photo = await prepared(file, context);
      note({ photo, tags: context ? tags : null });
      const drawn = pictureOf(photo, signal).then((picture) => note({ picture }));
      drawn.catch(() => {}); // the answer says what is wrong with it
      const fields = { photo, context, ...(context && tags) };
      const ask = () =>
        orSaved(
          (signal) => answerOfServer(fields, signal),
          () => askPhone(photo, context ? tags : null, note),
          waiting.signal,
        );
      const answer = await persistently(ask, (hindrance) => {
        if (hindrance.status) throw hindrance; // a busy server is not helped by more of the same
        note({ hindrance });
      });
      note({ answer });
    } catch (error) {
      note({ error: /** @type {Error} */ (error) });
    }
  }

  function toggleLive() {
    cancel();
    setLive(!isLive);
    scrollTo(0, 0);
  }

  /** @param {import("./live.js").Sighting} sighting */
  async function freeze({ frame, tags, answer }) {
    const file = await jpegOf(frame);
    const picture = { url: URL.createObjectURL(file), width: frame.width, height: frame.height };
    setQuery({ file, photo: file, tags, picture, answer });
    setLive(false);
  }

  /** @param {Query} query */
  function outcome({ file, tags, answer, hindrance, error }) {
    if (answer)
      return html`
        <${Answer} key=${answer.id} query=${query} adopt=${adopt} />
      `;
    const doing = hindrance ? `${hindrance.message} ${t("Trying again…")}` : t("Looking…");
    if (!error) return [loading(doing), button(t("Cancel"), cancel, "centred")];
    if (error instanceof Failure && error.status === 409) {
      const link =
        adopt &&
        html`
          <a class="button" href="#/landmarks">Go to landmarks</a>
        `;
      return empty(
        "landmark",
        t("Nothing to recognise yet"),
        t("No landmarks have been learnt here so far."),
        link,
      );
    }
    return empty(
      "warning",
      t("That did not work"),
      sentence(error.message),
      button(t("Try again"), () => void look(file, tags)),
    );
  }

  /** @param {Dropped[]} files */
  const picked = ([{ file }]) => look(file);
  /** @param {Dropped[]} files */
  const taken = ([{ file }]) =>
    look(file, mayLocate() && Date.now() - file.lastModified < JUST_TAKEN_MS ? liveTags() : null);
  useDrops(picked);
  const live = html`
    <${Live} onChosen=${freeze} />
  `;
  return html`
    <div class="recognise">
      <div class="stage">${isLive ? live : query ? stage(query) : invitation()}</div>
      <div class="card outcome" aria-live="polite">${query && outcome(query)}</div>
      <div class="actions shutter">
        ${chooser(
          [icon("camera"), t("Take a photo")],
          { accept: "image/*", capture: "environment" },
          taken,
          "primary large on-phones",
        )}
        ${chooser(
          [icon("photo"), t("Pick a photo")],
          { accept: "image/*,.heic,.heif" },
          picked,
          "large pick",
        )}
      </div>
      <div class="stack whereabouts">
        ${canGoLive && button([icon("eye"), isLive ? t("Stop the live view") : t("Live view")], toggleLive)}
        <${SensorSwitch} nearby=${button(t("What is nearby?"), showNearby)} />
        ${
          maySave &&
          canSave &&
          html`
            <${Saving} />
          `
        }
        <${SentPhotos} />
      </div>
    </div>
  `;
}
