// The one round of propagation that all the charts of a page show.
import { between } from "./pies.js";

/** A page opens at round 0, on the problem. Infinity stands for the last round, whichever that is. */
let round = 0;

/** Fires "change" when the round has changed. */
export const events = new EventTarget();
export const currentRound = () => round;

/** @param {number} next It may lie between two rounds. */
export function seek(next) {
  if (next === round) return;
  round = next;
  events.dispatchEvent(new Event("change"));
}

/**
 * Return the number of the last round of a map's traces, if they have rounds.
 * @param {Trace[]} traces
 * @returns {number | undefined}
 */
export const lastRoundOf = (traces) => traces.find(({ meta }) => meta?.frames)?.meta.rounds.at(-1);

/**
 * Return a map's traces with other confidences, for its pies or for its dots' shades and sizes.
 * Marks that hold only for the figure's own confidences, such as the crosses on wrong rows, are hidden.
 * @param {Trace[]} traces
 * @param {(trace: Trace) => ArrayLike<number>} confidencesOf
 * @returns {Trace[]}
 */
export function withConfidences(traces, confidencesOf) {
  return traces.map((trace) => {
    const { meta, marker } = trace;
    if (meta?.isOfTheEnd) return { ...trace, x: [], y: [], showlegend: false };
    if (meta?.pies) return { ...trace, meta: { ...meta, pies: { ...meta.pies, shares: confidencesOf(trace) } } };
    if (!meta?.sizes) return trace;
    const [color, [smallest, largest]] = [confidencesOf(trace), meta.sizes];
    const size = Float32Array.from(color, (share) => smallest + share * (largest - smallest));
    return { ...trace, marker: { ...marker, color, size } };
  });
}

/** @param {Trace[]} traces */
export function atThisRound(traces) {
  if (round >= (lastRoundOf(traces) ?? 0)) return traces;
  return withConfidences(traces, ({ meta: { frames, rounds } }) => {
    const next = rounds.findIndex((/** @type {number} */ each) => each > round);
    return between(frames, next - 1 + (round - rounds[next - 1]) / (rounds[next] - rounds[next - 1]));
  });
}
