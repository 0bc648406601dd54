// Triggers as small machines, which hear events and say whether they fire.
//
// A machine holds nothing that changes. Each operator in a rule has one cell of the rule's state.

import { keyOf, ticks } from "../events.js";

/**
 * @import { Timeout } from "../state.js"
 * @typedef {number | readonly boolean[] | Timeout | null} Cell It is replaced, never changed.
 * @typedef {Simple | Counter | Combination | Succession} Machine
 */

/**
 * @typedef {object} Hearing
 * @property {string | Timeout} event An event is its key.
 * @property {number} now
 * @property {Cell[]} cells
 * @property {(deadline: number) => Timeout} schedule Has a timeout raised at this deadline.
 */

const NEVER_RAISED = -1; // the age of a wait that just ends

class Simple {
  /** @param {Occurrence} event */
  constructor(event) {
    this.key = keyOf(event);
  }

  /** @param {Hearing} heard */
  hear(heard) {
    return heard.event === this.key;
  }

  /** It has no cell. @param {Cell[]} _cells */
  reset(_cells) {}
}

/** `Times` and `First Times`. Its cell is the count. */
class Counter {
  /** @param {Term<"Times" | "FirstTimes">} term @param {number} cell @param {Machine} inner */
  constructor(term, cell, inner) {
    this.term = term;
    this.cell = cell;
    this.inner = inner;
  }

  /** @param {Hearing} heard @returns {boolean} */
  hear(heard) {
    if (!this.inner.hear(heard)) return false;
    const [{ kind, count: wanted }, { cells }] = [this.term, heard];
    const count = /** @type {number} */ (cells[this.cell]) + 1;
    cells[this.cell] = kind === "FirstTimes" ? Math.min(count, wanted) : count % wanted;
    return kind === "FirstTimes" ? count <= wanted : count === wanted;
  }

  /** @param {Cell[]} cells */
  reset(cells) {
    cells[this.cell] = 0;
    this.inner.reset(cells);
  }
}

/** `And`, `Or`, `And Not` and `Exclusive Or`. Its cell says which sides have happened. */
class Combination {
  /**
   * @param {Term<"And" | "Or" | "AndNot" | "ExclusiveOr">} term
   * @param {number} cell @param {Machine} left @param {Machine} right
   */
  constructor(term, cell, left, right) {
    this.term = term;
    this.cell = cell;
    this.left = left;
    this.right = right;
  }

  /** @param {Hearing} heard @returns {boolean} */
  hear(heard) {
    const [left, right, { kind }] = [this.left.hear(heard), this.right.hear(heard), this.term];
    if (kind === "Or") return left || right;
    const before = /** @type {boolean[]} */ (heard.cells[this.cell]);
    const [hadLeft, hadRight] = [before[0] || left, before[1] || right];
    const both = hadLeft && hadRight;
    heard.cells[this.cell] = kind === "And" && both ? [false, false] : [hadLeft, hadRight];
    if (kind === "AndNot") return left && !hadRight;
    return kind === "ExclusiveOr" ? (left || right) && !both : both;
  }

  /** @param {Cell[]} cells */
  reset(cells) {
    cells[this.cell] = [false, false];
    this.left.reset(cells);
    this.right.reset(cells);
  }
}

/** `Seq`, `Intime` and `Not Intime`: the left side starts a wait for the right. Its cell is the wait. */
class Succession {
  /**
   * @param {Term<"Seq" | "Intime" | "NotIntime">} term
   * @param {number} cell @param {Machine} left @param {Machine} right
   */
  constructor(term, cell, left, right) {
    this.term = term;
    this.cell = cell;
    this.left = left;
    this.right = right;
  }

  /** @param {Hearing} heard @returns {boolean} */
  hear(heard) {
    const [{ cells, event, now }, { term }] = [heard, this];
    const [negated, started] = [term.kind === "NotIntime", this.left.hear(heard)];
    if (this.hasExpired(this.#wait(cells), now)) this.#end(cells);
    const until = this.#wait(cells);
    const ranOut = typeof event !== "string" && event.age === until?.age;
    if (ranOut || (until && this.right.hear(heard))) {
      this.#end(cells);
      if (ranOut || !negated) return true;
    }
    if (started && !(term.kind === "Seq" && this.#wait(cells))) {
      this.#end(cells);
      const deadline = term.kind === "Seq" ? 0 : now + ticks(term.seconds);
      cells[this.cell] = negated ? heard.schedule(deadline) : { deadline, age: NEVER_RAISED };
    }
    return false;
  }

  /** @param {Timeout | null} until @param {number} now */
  hasExpired(until, now) {
    return until !== null && this.term.kind === "Intime" && now > until.deadline;
  }

  /** @param {Cell[]} cells */
  reset(cells) {
    this.#end(cells);
    this.left.reset(cells);
  }

  /** @param {Cell[]} cells */
  #wait(cells) {
    return /** @type {Timeout | null} */ (cells[this.cell]);
  }

  /** @param {Cell[]} cells */
  #end(cells) {
    cells[this.cell] = null;
    this.right.reset(cells);
  }
}

/** The machine, and its cells as they start. @param {Trigger} trigger */
export function build(trigger) {
  /** @type {Cell[]} */
  const blank = [];
  /** @type {(term: Trigger) => Machine} */
  const part = (term) => {
    if (!("left" in term)) return new Simple(term);
    const cell = blank.push(null) - 1;
    if ("count" in term) return new Counter(term, cell, part(term.left));
    const [left, right] = [part(term.left), part(term.right)];
    if (term.kind === "Seq" || "seconds" in term) return new Succession(term, cell, left, right);
    return new Combination(term, cell, left, right);
  };
  const machine = part(trigger);
  machine.reset(blank);
  return { machine, blank };
}
