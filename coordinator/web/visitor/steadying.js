// A name appears once most recent frames give it, and stays until none does or another has won.

/**
 * @template {{ answer: { landmark_id?: string | null } }} Frame
 * @param {Frame | null} shown
 * @param {Frame[]} recent The latest come first.
 * @param {number} span So many frames vote.
 */
export function steadied(shown, recent, span) {
  const voters = recent.slice(0, span).filter(({ answer }) => answer.landmark_id);
  /** @param {Frame} frame */
  const agreeing = (frame) =>
    voters.filter(({ answer }) => answer.landmark_id === frame.answer.landmark_id);
  const winner = voters.find((frame) => agreeing(frame).length > span / 2);
  return winner ?? (shown && agreeing(shown)[0]) ?? null;
}
