// The switch for location and compass, which also says what they know.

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
  if (!isOn.get()) return "Off: no position is sent, not even a photo's own";
  if (!isSecureContext) return "Without HTTPS, only a photo's own position";
  if (denied) return "Not allowed, so no position is sent";
  if (!fix) return "Finding your position…";
  return `Within ${Math.round(fix.coords.accuracy)} m${heading === null ? "" : `, facing ${Math.round(heading) % 360}°`}`;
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
        Use my location
        <small class="muted">${status()}</small>
      </span>
      <input type="checkbox" role="switch" checked=${checked} onChange=${onChange} />
    </label>
    ${checked && compassNeedsTap && button("Turn on the compass too", askForCompass)}
    ${isSecureContext && mayLocate() && nearby}
  `;
}
