// Hands each event to the rules that name it.

import { ticks } from "../events.js";
import { build } from "./triggers.js";

/**
 * @import { Timeout } from "../state.js"
 * @import { Interpreter } from "./expressions.js"
 */

/** Rules are their numbers, from 1. */
export class Rules {
  /** @type {Record<number, ReturnType<typeof build>>} Each is made when needed. */ #machines = {};
  #evaluate;
  #timed;

  /** @param {Interpreter} interpreter */
  constructor({ evaluate, program, state }) {
    this.#evaluate = evaluate;
    this.program = program;
    this.state = state;
    const events = [...program.listeners.values()].map(({ event }) => event);
    this.#timed = events.filter(({ kind }) => kind === "Time" || kind === "Every");
  }

  clockEvents() {
    const { clock } = this.state;
    return this.#timed.filter(({ kind, detail: seconds }) =>
      kind === "Time" ? clock === ticks(seconds) : clock && clock % ticks(seconds) === 0,
    );
  }

  /** A key is traced as its input spells it, and reaches the rules however they spell it. @param {Occurrence} event */
  asAwaited(event) {
    if (event.kind !== "Key" && event.kind !== "KeyUp") return event;
    return { ...event, name: this.program.keyRoutes.get(event.name) ?? event.name };
  }

  /** With its rule. */
  nextTimeout() {
    const { waits, clock } = this.state;
    return waits.length && waits[0][0].deadline <= clock ? waits.shift() : undefined;
  }

  /**
   * The commands to apply. Every `If` is evaluated before the caller applies any.
   * @param {string | Timeout} event An event is its key.
   * @param {readonly number[]} rules
   */
  react(event, rules) {
    const fired = rules.filter((rule) => this.#hears(rule, event));
    return fired.map((rule) => {
      const { test, then, otherwise } = this.program.rules[rule];
      return { rule, commands: !test || this.#evaluate(test) !== 0 ? then : otherwise };
    });
  }

  /** @param {number} rule @param {string | Timeout} event */
  #hears(rule, event) {
    const [{ state }, { copy }] = [this, this.program.rules[rule]];
    if (copy !== undefined && state.presence[copy] === "spare") return false;
    this.#machines[rule] ??= build(this.program.rules[rule].trigger);
    const { machine, blank } = this.#machines[rule];
    if (!blank.length) return true; // a simple event, and this is it
    state.rules[rule] ??= { cells: [...blank] };
    const schedule = (/** @type {number} */ deadline) => this.#schedule(rule, deadline);
    return machine.hear({ event, now: state.clock, cells: state.rules[rule].cells, schedule });
  }

  /** @param {number} rule @param {number} deadline */
  #schedule(rule, deadline) {
    const { state } = this;
    const timeout = { deadline, age: state.waitsBegun++ };
    const before = state.waits.findLastIndex(([other]) => other.deadline <= deadline);
    state.waits.splice(before + 1, 0, [timeout, rule]);
    return timeout;
  }
}
