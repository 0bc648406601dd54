// Events, the clock that they are timed by, and how numbers and errors are told.

export const TICKS_PER_SECOND = 60;

/** A run cannot go on. */
export class RunError extends Error {}

/** The nearest whole number of ticks, and at least one for any positive time. @param {number} seconds */
export function ticks(seconds) {
  return Math.max(Math.floor(TICKS_PER_SECOND * seconds + 0.5), seconds > 0 ? 1 : 0);
}

/** @type {(kind: string, name?: string, detail?: number) => Occurrence} */
export const event = (kind, name = "", detail = 0) => ({
  kind,
  name,
  key: `${kind} ${detail} ${name}`,
});

/** The event that a simple trigger waits for. @param {Term} term */
export function eventOf(term) {
  if ("seconds" in term) return event(term.kind, `${+term.seconds.toPrecision(6)}`, term.seconds);
  const name = term.target ?? term.signal ?? term.node ?? term.key?.toUpperCase();
  return event(term.kind, name, term.fraction);
}

/** At most two decimals; an exact half goes to the even one. @param {number} value */
export function showNumber(value) {
  const isHalf = Math.abs(value * 8) % 2 === 1;
  return `${isHalf ? (2 * Math.round(value * 50)) / 100 : +value.toFixed(2)}`;
}
