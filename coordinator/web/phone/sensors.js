// The phone's position and heading, for as long as its owner allows them.

import { pause, shared } from "../core/view.js";
import { cameraHeading, knowsNorth } from "./compass.js";

// A walker is some 20 m on by then.
const FRESH_MS = 15_000;
const [LOOK_MS, LOOKS_FOR_A_FIX] = [300, 10];

const NOTHING = {
  fix: /** @type {GeolocationPosition | null} */ (null),
  heading: /** @type {number | null} */ (null),
  fixedAt: 0,
  denied: false,
  compassNeedsTap: false,
};

export const readings = shared(NOTHING);

/** @param {Partial<typeof NOTHING>} news */
const note = (news) => readings.set({ ...readings.get(), ...news });

/** Safari asks for the compass on each visit, and only in answer to a tap. */
export async function askForCompass() {
  const safari = /** @type {{ requestPermission?: () => Promise<string> }} */ (
    window.DeviceOrientationEvent
  );
  const asked = safari?.requestPermission?.();
  note({ compassNeedsTap: (await asked?.catch(() => "prompt")) === "prompt" });
}

let watch = 0;

/**
 * A watch is silent both when the phone stands still and when it has lost its fix. A new one tells.
 */
function watchAnew() {
  navigator.geolocation.clearWatch(watch);
  note({ fix: null });
  watch = navigator.geolocation.watchPosition(
    (fix) => note({ fix, fixedAt: Date.now(), denied: false }),
    (error) => note({ fix: null, denied: error.code === error.PERMISSION_DENIED }),
    { enableHighAccuracy: true, maximumAge: FRESH_MS },
  );
}

/** Gives what stops it. */
export function startSensors() {
  const running = new AbortController();
  const { signal } = running;
  /** @param {DeviceOrientationEvent} event */
  const turn = (event) =>
    knowsNorth(event) && note({ heading: cameraHeading(event), compassNeedsTap: false });
  addEventListener("deviceorientationabsolute", turn, { signal });
  addEventListener("deviceorientation", turn, { signal });
  // Behind the camera the page hears nothing, while its user turns.
  document.addEventListener("visibilitychange", () => note({ heading: null }), { signal });
  watchAnew();
  askForCompass();
  return () => {
    running.abort();
    navigator.geolocation.clearWatch(watch);
    readings.set(NOTHING);
  };
}

/**
 * The API's fields for here and now, or null where that is not known.
 * @returns {Promise<Tags | null>}
 */
export async function liveTags() {
  if (Date.now() - readings.get().fixedAt > FRESH_MS) watchAnew();
  if (readings.get().heading === null) await pause(LOOK_MS);
  for (let looks = 0; looks < LOOKS_FOR_A_FIX && !readings.get().fix; looks++) await pause(LOOK_MS);
  return tagsAtHand();
}

/** Like `liveTags`, with no waiting. @returns {Tags | null} */
export function tagsAtHand() {
  const { fix, heading } = readings.get();
  if (!fix) return null;
  const { latitude, longitude, accuracy } = fix.coords;
  return { latitude, longitude, accuracy, heading, magnetic: true };
}
