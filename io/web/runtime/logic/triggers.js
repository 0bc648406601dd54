// Triggers as small machines. Each hears events and says whether it fires.

import { eventOf, ticks } from "../events.js";

/**
 * @typedef {{ deadline: number, key?: undefined }} Timeout What a `Not Intime` wait raises.
 * @typedef {(wait: Timeout) => void} Schedule
 * @typedef {{ hear(event: Occurrence | Timeout, now: number): boolean, reset(): void }} Machine
 */

/** The simple triggers in a trigger, from left to right. @type {(term: Term) => Term[]} */
export const leaves = (term) =>
  term.left ? [...leaves(term.left), ...(term.right ? leaves(term.right) : [])] : [term];

/** @param {Term} term @param {Schedule} schedule @returns {Machine} */
export function build(term, schedule) {
  if (!term.left) {
    const { key } = eventOf(term);
    return { hear: (event) => event.key === key, reset() {} };
  }
  const left = build(term.left, schedule);
  if (!term.right) return counter(term, left);
  const right = build(term.right, schedule);
  const waits = ["Seq", "Intime", "NotIntime"].includes(term.kind);
  return waits ? sequence(term, left, right, schedule) : logic(term, left, right);
}

/** `Times` and `First Times`. @type {(term: Term, inner: Machine) => Machine} */
const counter = (term, inner) => {
  let count = 0;
  return {
    hear(event, now) {
      if (!inner.hear(event, now)) return false;
      count += 1;
      return term.kind === "FirstTimes" ? count <= term.count : count % term.count === 0;
    },
    reset() {
      count = 0;
      inner.reset();
    },
  };
};

/** `And`, `Or`, `And Not` and `Exclusive Or`. @type {(term: Term, left: Machine, right: Machine) => Machine} */
const logic = (term, left, right) => {
  let [hadLeft, hadRight] = [false, false];
  return {
    hear(event, now) {
      const [isLeft, isRight] = [left.hear(event, now), right.hear(event, now)];
      hadLeft ||= isLeft;
      hadRight ||= isRight;
      const both = hadLeft && hadRight;
      if (term.kind === "Or") return isLeft || isRight;
      if (term.kind === "AndNot") return isLeft && !hadRight;
      if (term.kind === "ExclusiveOr") return (isLeft || isRight) && !both;
      if (both) [hadLeft, hadRight] = [false, false];
      return both;
    },
    reset() {
      [hadLeft, hadRight] = [false, false];
      left.reset();
      right.reset();
    },
  };
};

/**
 * `Seq`, `Intime` and `Not Intime`: the left side starts a wait for the right.
 * @type {(term: Term, left: Machine, right: Machine, schedule: Schedule) => Machine}
 */
const sequence = (term, left, right, schedule) => {
  const negated = term.kind === "NotIntime";
  /** @type {Timeout | undefined} */
  let wait;
  const end = () => {
    wait = undefined;
    right.reset();
  };
  return {
    hear(event, now) {
      const started = left.hear(event, now);
      if (wait && term.kind === "Intime" && now > wait.deadline) end();
      const ranOut = event === wait;
      if (ranOut || (wait && right.hear(event, now))) {
        end();
        if (ranOut || !negated) return true;
      }
      if (started && (!wait || term.kind !== "Seq")) {
        end();
        wait = { deadline: now + ticks(term.seconds ?? 0) };
        if (negated) schedule(wait);
      }
      return false;
    },
    reset() {
      end();
      left.reset();
    },
  };
};
