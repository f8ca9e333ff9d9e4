// Point the camera, and the name appears.

import { Failure } from "../core/api.js";
import { t } from "../core/language.js";
import { html, pause, useEffect, useRef, useState } from "../core/view.js";
import { sentence } from "../core/words.js";
import { answerOnPhone } from "../offline/answers.js";
import { saved, useSaved } from "../offline/saved.js";
import { button } from "../parts/controls.js";
import { empty } from "../parts/notices.js";
import { jpegOf } from "../parts/pictures.js";
import { frameOf, isSameScene, steadyFrame } from "../phone/frames.js";
import { tagsAtHand } from "../phone/sensors.js";
import { mayLocate } from "../phone/switch.js";
import { answerOfServer } from "./asking.js";
import { steadied } from "./steadying.js";

// How many frames vote, and the rest after each, which spares the battery or the data.
const ON_PHONE = { span: 5, restMs: 100 };
const ON_SERVER = { span: 3, restMs: 1000 };

/**
 * @typedef {object} Sighting
 * @property {HTMLCanvasElement} frame
 * @property {Tags | null} tags
 * @property {import("../offline/answers.js").Answer} answer
 */

export const canGoLive = !!navigator.mediaDevices?.getUserMedia;

/**
 * @param {HTMLVideoElement} video
 * @param {AbortSignal} signal
 * @param {(shown: Sighting | null, hindrance?: Error) => void} show
 */
async function watch(video, signal, show) {
  const session = crypto.randomUUID();
  // Once frames have stayed on the phone, they do not start to leave it.
  const isOnPhone = !!saved();
  const { span, restMs } = isOnPhone ? ON_PHONE : ON_SERVER;
  /** @type {[Sighting | null, Sighting[]]} */
  let [shown, recent] = [null, []];
  for (; !signal.aborted; await pause(restMs)) {
    if (document.hidden) continue;
    const frame = isOnPhone ? frameOf(video) : await steadyFrame(video, signal);
    const tags = mayLocate() ? tagsAtHand() : null;
    const isSettled = () => recent.filter((it) => isSameScene(it.frame, frame)).length === span;
    if (!isOnPhone && isSettled()) continue;
    try {
      const answer = await (isOnPhone
        ? answerOnPhone(frame, tags)
        : answerOfServer({ photo: await jpegOf(frame), session, ...tags }, signal));
      recent = [{ frame, tags, answer }, ...recent].slice(0, span);
      shown = steadied(shown, recent, span);
      show(shown);
    } catch (error) {
      if (!(error instanceof Failure && error.isPassing)) throw error;
      [shown, recent] = [null, []];
      show(null, error);
    }
  }
}

/** @param {HTMLVideoElement} video @param {AbortSignal} signal */
async function startCamera(video, signal) {
  const wanted = { video: { facingMode: "environment", width: { ideal: 1280 } } };
  const stream = await navigator.mediaDevices.getUserMedia(wanted).catch(() => {
    throw new Error(t("The camera cannot be used. Allow it for this page, and try again."));
  });
  const stop = () => stream.getTracks().map((track) => track.stop());
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  video.srcObject = stream;
  await video.play();
}

/** @param {{ onChosen: (sighting: Sighting) => unknown }} props */
export function Live({ onChosen }) {
  const video = useRef(/** @type {HTMLVideoElement | null} */ (null));
  const [{ shown, hindrance, error }, setState] = useState(
    /** @type {{ shown?: Sighting | null, hindrance?: Error, error?: Error }} */ ({}),
  );
  const [isOnPhone] = useState(!!useSaved());
  useEffect(() => {
    const [leaving, element] = [new AbortController(), video.current];
    if (!element) return;
    startCamera(element, leaving.signal)
      .then(() =>
        watch(element, leaving.signal, (shown, hindrance) => setState({ shown, hindrance })),
      )
      .catch((error) => {
        leaving.abort();
        setState({ error });
      });
    return () => leaving.abort();
  }, []);
  if (error) return empty("warning", t("That did not work"), sentence(error.message));
  return html`
    <div class="query live">
      <video ref=${video} muted playsinline />
      <div class="caption" aria-live="polite">
        ${
          shown
            ? html`
                <h1 class="name" dir="auto">${shown.answer.landmark}</h1>
                ${button(t("More about it"), () => onChosen(shown))}
              `
            : html`
                <p>${hindrance?.message ?? t("Point at a landmark, and hold still.")}</p>
              `
        }
      </div>
    </div>
    <small class="muted">
      ${isOnPhone ? t("What the camera sees stays on this phone.") : t("A frame is sent to the server now and then.")}
    </small>
  `;
}
