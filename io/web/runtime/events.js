// Events, the clock that they are timed by, and how numbers and errors are told.

export const TICKS_PER_SECOND = 60;
export const LONGEST_TEXT = 10_000;

/** A run cannot go on. */
export class RunError extends Error {}

/** The nearest whole number of ticks, and at least one for any positive time. @param {number} seconds */
export function ticks(seconds) {
  return Math.max(Math.floor(TICKS_PER_SECOND * seconds + 0.5), seconds > 0 ? 1 : 0);
}

/** @type {(kind: string, name?: string) => Occurrence} */
export const event = (kind, name = "") => ({ kind, name, detail: 0 });

/** Equal for equal events. @type {(event: Occurrence) => string} */
export const keyOf = ({ kind, name, detail }) => `${kind} ${detail} ${name}`;

/** At most two decimals, and no exponent; an exact half goes to the even one. @param {number} value */
export function showNumber(value) {
  if (Math.abs(value) >= 1e21) return `${BigInt(value)}`; // from here on, `toFixed` gives up
  const roundsDown = Math.abs(value * 8) % 4 === 1; // .125 and .625, which `toFixed` rounds up
  const digits = roundsDown ? value.toFixed(3).slice(0, -1) : value.toFixed(2);
  return digits.replace(/\.?0{1,2}$/, "").replace(/^-0$/, "0");
}

/** @param {Value} value */
export const showValue = (value) => (typeof value === "string" ? value : showNumber(value));

/** As `4:05` or `1:04:05`. It rounds up, so a countdown shows 0:00 only when it is over. @param {number} seconds */
export function showClock(seconds) {
  const whole = BigInt(Math.abs(Math.ceil(seconds - 1e-9)));
  const [hours, minutes, rest] = [whole / 3600n, (whole / 60n) % 60n, whole % 60n];
  const padded = (/** @type {bigint} */ part) => `${part}`.padStart(2, "0");
  const sign = seconds < 0 && whole ? "-" : "";
  return `${sign}${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(rest)}`;
}
