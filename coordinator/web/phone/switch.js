// The switch for location and compass, which also says what they know.

import { el } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { Sensors } from "./sensors.js";

const STORED_CHOICE = "viewcone.sensors";

function describe({ isOn, denied, fix, heading }) {
  if (!isSecureContext) return "Needs HTTPS. Photos work without it.";
  if (!isOn) return "Helps with buildings that look alike";
  if (denied) return "Not allowed. Photos work without it.";
  if (!fix) return "Finding your position…";
  const facing = heading === null ? "" : `, facing ${Math.round(heading) % 360}°`;
  return `Within ${Math.round(fix.coords.accuracy)} m${facing}`;
}

export function sensorSwitch(signal) {
  const status = el("small.muted");
  const sensors = new Sensors(() => (status.textContent = describe(sensors)));
  const apply = () => (input.checked ? sensors.start() : sensors.stop());
  const onchange = () => {
    localStorage.setItem(STORED_CHOICE, input.checked);
    apply();
  };
  const checked = isSecureContext && localStorage.getItem(STORED_CHOICE) === "true";
  const input = el("input", {
    type: "checkbox",
    role: "switch",
    checked,
    disabled: !isSecureContext,
    onchange,
  });
  apply();
  signal.addEventListener("abort", () => sensors.stop());
  const text = el("span", "Use location and compass", status);
  return { sensors, control: el("label.switch", icon("pin"), text, input) };
}
