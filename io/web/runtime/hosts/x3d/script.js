// Starts the runtime from the Script node of a .wrl or .x3d file.

import { loadProgram } from "../../program.js";
import { Show } from "./show.js";

/**
 * Returns the function that takes the events of the staging's wires, by their numbers.
 * @param {{ program: ProgramData, surfaces: string, staging: Staging, names: string[] }} data
 * @param {X3DNode[]} nodes Those that have the `names`.
 * @param {X3DTypes} types
 * @returns {(wire: number, value: never) => void}
 */
export function start({ program, surfaces, staging, names }, nodes, types) {
  const named = new Map(names.map((name, i) => [name, nodes[i]]));
  const find = (/** @type {string} */ name) => /** @type {X3DNode} */ (named.get(name));
  // The file's interpolators are for browsers that do not run this.
  if (named.has("Timeline")) find("Timeline").enabled = false;
  const bytes = Uint8Array.from(atob(surfaces), (character) => character.charCodeAt(0));
  const show = new Show(loadProgram(program, bytes), staging, {
    types,
    find,
    say(message, values) {
      if (named.has("Caption")) find("Caption").string = new types.MFString(...values, message);
    },
  });
  return (wire, value) => show.hear(staging.wires[wire], value);
}
