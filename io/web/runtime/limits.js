// Stops a run before an action's numbers overflow.

import { RunError } from "./events.js";

// Blender and Rapier square lengths in 32 bits, which overflow at 1e19 squared.
export const LARGEST = 1e15;

/** @type {(what: string, name: string) => RunError} */
export const tooLarge = (what, name) =>
  new RunError(`the ${what} of ${quoted(name)} has grown too large`);

/** @param {string} name */
export const quoted = (name) => (name ? `'${name}'` : "an unnamed node");
