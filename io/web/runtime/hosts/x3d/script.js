// Starts the runtime from the Script node of a .wrl or .x3d file.

import { Show } from "./show.js";

/**
 * Returns the function that takes the events of the staging's wires, by their numbers.
 * @param {{ world: World, staging: Staging, names: string[] }} data
 * @param {X3DNode[]} nodes Those that have the `names`.
 * @param {X3DTypes} types
 * @returns {(wire: number, value: never) => void}
 */
export function start({ world, staging, names }, nodes, types) {
  const named = new Map(names.map((name, i) => [name, nodes[i]]));
  const find = (/** @type {string} */ name) => /** @type {X3DNode} */ (named.get(name));
  // The file's interpolators are for browsers that do not run this.
  if (named.has("Timeline")) find("Timeline").enabled = false;
  const show = new Show(world, staging, {
    types,
    find,
    say(message, values) {
      if (named.has("Caption")) find("Caption").string = new types.MFString(...values, message);
    },
  });
  return (wire, value) => show.hear(staging.wires[wire], value);
}
