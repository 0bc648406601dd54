// Interprets expressions. True is 1 and false is 0.

import { Player } from "../actions/player.js";
import { LONGEST_TEXT, RunError, showClock, showValue, TICKS_PER_SECOND } from "../events.js";
import { gapBetween } from "../sensing/closeness.js";
import * as queries from "../sensing/queries.js";
import { isOnScreen } from "../sensing/visitor.js";
import { carriedThings } from "../space/avatar.js";
import * as v from "../space/vectors.js";

/** @import { Stage } from "../stage.js" */

/** So that 0.1 + 0.2 = 0.3. @type {(a: number, b: number) => boolean} */
const equal = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(a), Math.abs(b));

/** @type {Record<Exclude<Operator, "And" | "Or">, (a: number, b: number) => number | boolean>} */
const OPERATORS = {
  "=": equal,
  "!=": (a, b) => !equal(a, b),
  "<": (a, b) => a < b && !equal(a, b),
  "<=": (a, b) => a < b || equal(a, b),
  ">": (a, b) => a > b && !equal(a, b),
  ">=": (a, b) => a > b || equal(a, b),
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  mod: (a, b) => (a % b && a % b < 0 !== b < 0 ? (a % b) + b : a % b), // with the sign of b
};

/** So that 0.3 / 0.1 is not taken for less than 3. @param {number} number */
const floor = (number) => Math.floor(number + 1e-9);

/** @type {Record<string, (number: number) => number>} */
const FUNCTIONS = {
  round: (number) => Math.sign(number) * floor(Math.abs(number) + 0.5),
  floor,
  abs: Math.abs,
};

const LONGEST_MESSAGE = 100_000; // once its values are filled in

/** @param {string} left @param {Operator} operator @param {string} right */
function ofTexts(left, operator, right) {
  if (operator !== "+") return (left === right) === (operator === "=");
  if ([...left, ...right].length > LONGEST_TEXT) {
    throw new RunError(`a text has grown longer than ${LONGEST_TEXT} letters`);
  }
  return left + right;
}

/** Actions have expressions and expressions ask about actions, so this makes the player. */
export class Interpreter {
  /** @type {Evaluate} */
  evaluate = Object.assign((/** @type {Expression} */ term) => Number(this.#valueOf(term)), {
    value: this.#value.bind(this),
    text: this.#text.bind(this),
  });

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.program = stage.program;
    this.state = stage.state;
    this.player = new Player(stage, this.evaluate);
  }

  /** @param {Expression} term @returns {Value} */
  #value(term) {
    const found = this.#valueOf(term);
    return typeof found === "string" ? found : Number(found);
  }

  /** @param {ReadonlyArray<Expression>} message */
  #text(message, hasLines = false) {
    const shown = (/** @type {Expression} */ part) =>
      hasLines && part.kind === "Words"
        ? part.text.replaceAll("\\n", "\n")
        : showValue(this.#value(part));
    let [whole, letters] = ["", 0];
    for (const part of message) {
      const text = shown(part);
      [whole, letters] = [whole + text, letters + [...text].length];
      if (letters > LONGEST_MESSAGE) {
        throw new RunError(`a message has grown longer than ${LONGEST_MESSAGE} letters`);
      }
    }
    return whole;
  }

  /** The type checker objects if a kind is missing here. @param {Expression} term @returns {Value | boolean} */
  #valueOf(term) {
    const { stage, evaluate } = this;
    switch (term.kind) {
      case "Number":
        return term.number;
      case "Named":
        return this.named(term);
      case "Operation":
        return this.operation(term);
      case "Not":
        return evaluate(term.value) === 0;
      case "Negative":
        return -evaluate(term.value);
      case "Clock":
        return this.state.clock / TICKS_PER_SECOND;
      case "ActionTime":
        return this.actionTime(term);
      case "ActionIs":
        return this.actionIs(term);
      case "NodeIs":
        return queries.hasTrait(stage, term.node, term.trait);
      case "MeasureOf":
        return queries.measureOf(stage, term.node, term.measure);
      case "Distance":
        return queries.distanceBetween(stage, term.node, term.other);
      case "Gap":
        return this.gap(term);
      case "Related":
        return queries.areRelated(stage, term.node, term.relation, term.other);
      case "HasShape":
        return stage.graph.shape(term.node)?.figure === term.figure;
      case "HasColor":
        return this.hasColor(term);
      case "Words":
      case "Quote":
        return term.text;
      case "AsClock":
        return showClock(evaluate(term.value));
      case "Applied":
        return this.applied(term);
      case "ExtremeOf":
        return Math[term.extreme](evaluate(term.left), evaluate(term.right));
      case "Held":
        return this.state.held.includes(this.program.keyRoutes.get(term.key.toUpperCase()) ?? "");
      case "Carrying":
        return carriedThings(stage.graph).includes(term.node);
      case "OnScreen":
        return term.target.part !== undefined && isOnScreen(stage, term.target.part);
    }
  }

  /** @param {Term<"Named">} term */
  named({ target: { condition, variable } }) {
    if (condition !== undefined)
      return this.evaluate(this.program.conditions[condition].value) !== 0;
    return this.state.variables[/** @type {number} */ (variable)];
  }

  /** @param {Term<"Operation">} term */
  operation({ left, operator, right }) {
    const { evaluate } = this;
    if (operator === "And") return evaluate(left) !== 0 && evaluate(right) !== 0;
    if (operator === "Or") return evaluate(left) !== 0 || evaluate(right) !== 0;
    const [a, b] = [evaluate.value(left), evaluate.value(right)];
    if (typeof a === "string" || typeof b === "string") {
      return ofTexts(showValue(a), operator, showValue(b));
    }
    if ((operator === "/" || operator === "mod") && b === 0) throw new RunError("division by zero");
    const result = Number(OPERATORS[operator](a, b));
    if (!Number.isFinite(result)) throw new RunError("a number has grown too large");
    return result;
  }

  /** @param {Term<"Applied">} term */
  applied(term) {
    const value = this.#value(term.value);
    return typeof value === "string" ? [...value].length : FUNCTIONS[term.function](value);
  }

  /** @param {Term<"ActionTime">} term */
  actionTime({ target: { action, detector }, timing }) {
    let [elapsed, period, repeats] = [0, 0, false];
    if (detector !== undefined) {
      elapsed = this.state.detectorTicks[detector];
      period = this.program.detectors[detector].duration ?? 0;
    } else if (action !== undefined) {
      const run = this.player.run(action);
      [elapsed, period] = [run?.elapsed ?? 0, this.player.period(action) ?? 0];
      repeats = run?.duration === null && !this.program.actions[action].lanes;
    }
    if (timing === "elapsed") return elapsed / TICKS_PER_SECOND;
    if (!period) return 0;
    return Math.max(period - (repeats ? elapsed % period : elapsed), 0) / TICKS_PER_SECOND;
  }

  /** @param {Term<"ActionIs">} term */
  actionIs({ target: { action, detector }, state }) {
    if (detector !== undefined) return this.state.detectorPhases[detector] === state;
    return (action === undefined ? "idle" : this.player.playback(action).phase) === state;
  }

  /** @param {Term<"Gap">} term */
  gap({ target: { detector } }) {
    if (detector === undefined) return 0;
    const { first, second } = this.program.detectors[detector];
    return gapBetween(this.stage, first, second);
  }

  /** @param {Term<"HasColor">} term */
  hasColor({ node, color }) {
    return v.subtract(this.stage.look(node).color, color).every((d) => Math.abs(d) <= 0.01);
  }
}
