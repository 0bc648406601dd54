// Events, the clock that they are timed by, and how numbers and errors are told.

export const TICKS_PER_SECOND = 60;

/** A run cannot go on. */
export class RunError extends Error {}

export const LARGEST = 1e15; // as in Play, where lengths are squared in 32 bits

/** @param {string} name */
export const quoted = (name) => (name ? `'${name}'` : "an unnamed node");

/** @type {(what: string, name: string) => RunError} */
export const tooLarge = (what, name) =>
  new RunError(`the ${what} of ${quoted(name)} has grown too large`);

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
  if ("seconds" in term) return event(term.kind, sixDigits(term.seconds), term.seconds);
  const name = term.target ?? term.signal ?? term.node ?? term.key?.toUpperCase();
  return event(term.kind, name, term.fraction);
}

/** At most two decimals, and no exponent; an exact half goes to the even one. @param {number} value */
export function showNumber(value) {
  if (Math.abs(value) >= 1e21) return `${BigInt(value)}`; // from here on, `toFixed` gives up
  const roundsDown = Math.abs(value * 8) % 4 === 1; // .125 and .625, which `toFixed` rounds up
  const digits = roundsDown ? value.toFixed(3).slice(0, -1) : value.toFixed(2);
  return digits.replace(/\.?0{1,2}$/, "").replace(/^-0$/, "0");
}

/** Six significant digits, as Python's format `g` gives them. @param {number} value */
function sixDigits(value) {
  const half = /^(-?\d\.\d{4}[02468])50*(e.*)/.exec(value.toExponential(40));
  const [digits, power] = (half ? half[1] + half[2] : value.toExponential(5)).split("e");
  if (+power >= -4 && +power < 6) return `${+`${digits}e${power}`}`;
  return `${+digits}e${power[0]}${power.slice(1).padStart(2, "0")}`;
}
