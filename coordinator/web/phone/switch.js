// The switch for location and compass, which also says what they know.

import { t } from "../core/language.js";
import { html, shared, useLayoutEffect } from "../core/view.js";
import { button } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { askForCompass, readings, startSensors } from "./sensors.js";

const STORED_CHOICE = "viewcone.sensors";

const isOn = shared(localStorage.getItem(STORED_CHOICE) === "true");

/** Whether any position may leave the phone, a photo's own too. */
export const mayLocate = () => isOn.get() && !(isSecureContext && readings.get().denied);

export function useMayLocate() {
  isOn.use();
  readings.use();
  return mayLocate();
}

function status() {
  const { fix, heading, denied } = readings.get();
  if (!isOn.get()) return t("Off: no position is sent, not even a photo's own");
  if (!isSecureContext) return t("Without HTTPS, only a photo's own position");
  if (denied)
    return t(
      "Not allowed. Tap the icon beside the address, allow Location, and switch this on again",
    );
  if (!fix) return t("Finding your position…");
  const known = {
    metres: Math.round(fix.coords.accuracy),
    degrees: Math.round(heading ?? 0) % 360,
  };
  return heading === null
    ? t("Within {metres} m", known)
    : t("Within {metres} m, facing {degrees}°", known);
}

/** @param {{ nearby: Content }} props What to offer while there can be a position. */
export function SensorSwitch({ nearby }) {
  const [checked, { compassNeedsTap }] = [isOn.use(), readings.use()];
  useLayoutEffect(() => (checked ? startSensors() : undefined), [checked]);
  function onChange() {
    if (!checked) askForCompass(); // while the tap still counts
    localStorage.setItem(STORED_CHOICE, `${!checked}`);
    isOn.set(!checked);
  }
  return html`
    <label class="switch">
      ${icon("pin")}
      <span>
        ${t("Use my location")}
        <small class="muted">${status()}</small>
      </span>
      <input type="checkbox" role="switch" checked=${checked} onChange=${onChange} />
    </label>
    ${checked && compassNeedsTap && button(t("Turn on the compass too"), askForCompass)}
    ${isSecureContext && mayLocate() && nearby}
  `;
}
