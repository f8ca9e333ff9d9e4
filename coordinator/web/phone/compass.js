// Where the rear camera points, in degrees clockwise from magnetic north.

const RADIANS = Math.PI / 180;
// Within about 17° of straight down or up, the camera has no direction worth sending.
const LEAST_LEVEL = 0.3;

/**
 * Whether it is measured from north, not from wherever the phone started.
 * @param {DeviceOrientationEvent} event
 */
export const knowsNorth = (event) =>
  event.webkitCompassHeading !== undefined || (event.absolute && event.alpha !== null);

/** @param {DeviceOrientationEvent} event */
export function cameraHeading(event) {
  const { sin, cos, atan2, abs } = Math;
  const [alpha, beta, gamma] = [event.alpha, event.beta, event.gamma].map(
    (it) => Number(it) * RADIANS,
  );
  // The phone's -z axis, turned by the Z-X'-Y'' angles of the DeviceOrientation specification.
  const east = -cos(alpha) * sin(gamma) - sin(alpha) * sin(beta) * cos(gamma);
  const north = -sin(alpha) * sin(gamma) + cos(alpha) * sin(beta) * cos(gamma);
  if (Math.hypot(east, north) < LEAST_LEVEL) return null;
  const camera = atan2(east, north) / RADIANS;
  const { webkitCompassHeading: compass, webkitCompassAccuracy: accuracy = 0 } = event;
  if (compass === undefined) return (camera + 360) % 360;
  if (compass < 0 || accuracy < 0) return null;
  // Safari gives the heading of the phone's top, which is the camera's only in portrait. Gravity
  // tells how it is held: with rotation locked, the screen does not.
  const isOnItsSide = abs(cos(beta) * sin(gamma)) > abs(sin(beta));
  const top = atan2(-sin(alpha) * cos(beta), cos(alpha) * cos(beta)) / RADIANS;
  return isOnItsSide ? (compass + camera - top + 720) % 360 : compass;
}
