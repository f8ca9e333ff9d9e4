// The phone's position and heading, for a photo that it has just taken.

import { COMPASS_EVENTS, cameraHeading, knowsNorth } from "./compass.js";

const FIX = { enableHighAccuracy: true, maximumAge: 30_000 };
const LONGEST_ABSENCE_MS = 60_000;
const FIX_PATIENCE_MS = 3000;
const COMPASS_PATIENCE_MS = 300;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Sensors {
  #onChange;
  #running = null;
  #watch = null;
  #hiddenAt = 0;
  fix = null;
  heading = null;
  denied = false;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get isOn() {
    return this.#running !== null;
  }

  start() {
    const { signal } = (this.#running = new AbortController());
    // Safari asks for the compass separately, and only in answer to a tap.
    window.DeviceOrientationEvent?.requestPermission?.().catch(() => {});
    const turn = (event) => knowsNorth(event) && this.#note({ heading: cameraHeading(event) });
    COMPASS_EVENTS.forEach((name) => addEventListener(name, turn, { signal }));
    document.addEventListener("visibilitychange", () => this.#dropStale(), { signal });
    this.#watch = navigator.geolocation.watchPosition(
      (fix) => this.#note({ fix }),
      (error) => this.#note({ denied: error.code === error.PERMISSION_DENIED }),
      FIX,
    );
    this.#onChange();
  }

  stop() {
    this.#running?.abort();
    this.#running = null;
    if (this.#watch !== null) navigator.geolocation.clearWatch(this.#watch);
    this.#note({ fix: null, heading: null, denied: false });
  }

  /** The API's fields for here and now. Whatever is unknown or stale is left out. */
  async tags() {
    if (!this.isOn || this.denied) return {};
    if (this.heading === null) await pause(COMPASS_PATIENCE_MS);
    const { heading } = this;
    const fix = this.fix ?? (await this.#newFix());
    if (!fix) return {};
    const { latitude, longitude, accuracy } = fix.coords;
    return { latitude, longitude, accuracy, heading, magnetic: true };
  }

  /** Behind the camera the page hears nothing, while its user turns and perhaps walks. */
  #dropStale() {
    if (document.hidden) this.#hiddenAt = Date.now();
    const isRecent = Date.now() - this.#hiddenAt < LONGEST_ABSENCE_MS;
    this.#note({ heading: null, fix: isRecent ? this.fix : null });
  }

  #newFix() {
    const asked = new Promise((resolve) =>
      navigator.geolocation.getCurrentPosition(resolve, () => resolve(null), FIX),
    );
    return Promise.race([asked, pause(FIX_PATIENCE_MS)]);
  }

  #note(readings) {
    Object.assign(this, readings);
    this.#onChange();
  }
}
