// Looks up the hint for a moment.

import { RunError, showValue } from "../events.js";
import { carriedThings } from "../space/avatar.js";

/**
 * @import { Interpreter } from "./expressions.js"
 * @import { Cell } from "./triggers.js"
 */

/** @type {Advice} */
const NO_ADVICE = { text: "There is no hint for now." };

/** @param {Gist} gist @param {(number | string)[]} values */
function gistOf({ variable, low = -Infinity, high = Infinity, isCode, words, others }, values) {
  const value = values[variable];
  if (typeof value !== "string") return Math.min(Math.max(value, low), high);
  if (!isCode) return value;
  const codes = [...words, ...others.map((other) => `${values[other]}`)];
  const [number, { length }] = [codes.findIndex((code) => code.startsWith(value)), [...value]];
  return number < 0 ? `${Math.min(length, Math.trunc(high))} wrong` : `${length} of ${number}`;
}

/** @param {Interpreter} interpreter @param {Expression} test */
function holds(interpreter, test) {
  try {
    return interpreter.evaluate.value(test) !== 0;
  } catch (error) {
    if (error instanceof RunError) return false;
    throw error;
  }
}

/** 0 is as it starts. @param {Cell} cell @param {number} clock */
function markOf(cell, clock) {
  if (cell === null || typeof cell === "number") return cell ?? 0;
  return "deadline" in cell ? +!(cell.deadline && cell.deadline < clock) : +cell[0] + 2 * +cell[1];
}

/** Without what chance has drawn, and with it. @param {Interpreter} interpreter @param {Clues} clues */
function momentTexts(interpreter, clues) {
  const { state, player, stage } = interpreter;
  const carried = carriedThings(stage.graph);
  const text = [
    ...clues.gists.map((gist) => gistOf(gist, state.variables)),
    ...clues.tests.map((test) => +holds(interpreter, test)),
    ...clues.phases.map((action) => player.playback(action).phase),
    ...clues.running.map((action) => +(player.playback(action).phase === "running")),
    ...clues.rules.map((rule) => {
      const marks = (state.rules[rule]?.cells ?? []).map((cell) => markOf(cell, state.clock));
      return marks.some(Boolean) ? marks.join(" ") : "";
    }),
    ...clues.nodes.map((node) => (carried.includes(node) ? "carried" : state.presence[node])),
    ...clues.parts.map((part) => +state.onScreen[part]),
    ...clues.zones.map((zone) => +state.inside[zone]),
    ...clues.keys.map((key) => +state.held.includes(key)),
  ]
    .map(showValue)
    .join("|");
  return [text, [text, ...clues.drawn.map((n) => showValue(state.variables[n]))].join("|")];
}

/** @param {Interpreter} interpreter @param {string} goal */
export function lookUp(interpreter, goal) {
  const table = interpreter.program.hints.find((found) => found.goal === goal);
  if (!table) return NO_ADVICE;
  const answers = new Map(table.answers);
  const numbers = momentTexts(interpreter, table.clues).map((text) => answers.get(text));
  return table.advice[numbers[0] ?? numbers[1] ?? -1] ?? NO_ADVICE;
}
