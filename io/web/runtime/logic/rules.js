// Hands each event to the rules that name it.

import { eventOf, ticks } from "../events.js";
import { build, leaves } from "./triggers.js";

/**
 * @import { Machine, Timeout } from "./triggers.js"
 * @typedef {{ number: number, term: Term, machine: Machine }} Rule
 */

export class Rules {
  /** @type {Map<string, Rule[]>} By an event's key. */ listening = new Map();
  /** @type {Term[]} Each simple trigger that a rule names, once. */ awaited = [];
  /** @type {Rule[]} */ live = [];
  /** @type {{ wait: Timeout, rule: Rule }[]} By deadline, then by age. */ #waits = [];

  /** @param {Declaration[]} declarations */
  constructor(declarations) {
    const rules = declarations.filter(({ term }) => term.kind === "Rule");
    for (const [index, { term, muted }] of rules.entries()) if (!muted) this.#add(term, index + 1);
    this.timed = this.awaited.filter(({ kind }) => kind === "Time" || kind === "Every");
  }

  reset() {
    this.#waits = [];
    for (const rule of this.live) rule.machine.reset();
  }

  /** @param {number} clock */
  clockEvents(clock) {
    const due = this.timed.filter(({ kind, seconds }) =>
      kind === "Time" ? clock === ticks(seconds) : clock && clock % ticks(seconds) === 0,
    );
    return due.map(eventOf);
  }

  /** @param {number} clock */
  nextTimeout(clock) {
    return this.#waits[0]?.wait.deadline <= clock ? this.#waits.shift() : undefined;
  }

  /** @param {Term} term @param {number} number */
  #add(term, number) {
    /** @type {Rule} */
    const rule = { number, term, machine: build(term.trigger, (wait) => this.#wait(wait, rule)) };
    this.live.push(rule);
    for (const leaf of leaves(term.trigger)) {
      const { key } = eventOf(leaf);
      const rules = this.listening.get(key) ?? [];
      if (!rules.length) this.awaited.push(leaf);
      if (rules.at(-1) !== rule) rules.push(rule);
      this.listening.set(key, rules);
    }
  }

  /** @param {Timeout} wait @param {Rule} rule */
  #wait(wait, rule) {
    const before = this.#waits.findLastIndex((other) => other.wait.deadline <= wait.deadline);
    this.#waits.splice(before + 1, 0, { wait, rule });
  }
}
