// Where the rear camera points, in degrees clockwise from magnetic north.

const RADIANS = Math.PI / 180;
// Within about 17° of straight down or up, the camera has no direction worth sending.
const LEAST_LEVEL = 0.3;

export const COMPASS_EVENTS = ["deviceorientationabsolute", "deviceorientation"];

/** Whether an event is measured from north, rather than from wherever the phone started. */
export const knowsNorth = (event) =>
  event.webkitCompassHeading >= 0 || (event.absolute && event.alpha !== null);

export function cameraHeading(event) {
  const [alpha, beta, gamma] = [event.alpha, event.beta, event.gamma].map(
    (angle) => angle * RADIANS,
  );
  // The phone's -z axis, turned by the Z-X'-Y'' angles of the DeviceOrientation specification.
  const east =
    -Math.cos(alpha) * Math.sin(gamma) - Math.sin(alpha) * Math.sin(beta) * Math.cos(gamma);
  const north =
    -Math.sin(alpha) * Math.sin(gamma) + Math.cos(alpha) * Math.sin(beta) * Math.cos(gamma);
  if (Math.hypot(east, north) < LEAST_LEVEL) return null;
  if (event.webkitCompassHeading === undefined)
    return (Math.atan2(east, north) / RADIANS + 360) % 360;
  // Safari gives the heading of the phone's top, which is the camera's only in portrait.
  return window.orientation || event.webkitCompassAccuracy < 0 ? null : event.webkitCompassHeading;
}
