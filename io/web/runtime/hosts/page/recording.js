// A visit as an input file, which io/inputs.py reads.

import { TICKS_PER_SECOND } from "../../events.js";

/** @param {number} tick */
const seconds = (tick) => Number((tick / TICKS_PER_SECOND).toFixed(4));

/** @param {string} name */
const quoted = (name) =>
  /^[\p{L}\p{N}_.]+$/u.test(name) ? name : `"${name.replace(/["\\]/g, "\\$&")}"`;

/** @param {Input} input */
function words(input) {
  switch (input.kind) {
    case "Click":
      return `touch ${quoted(input.sensor)}`;
    case "Point":
      return input.sensor ? `hover ${quoted(input.sensor)}` : "hover";
    case "Press":
      return `key ${quoted(input.key)}`;
    case "Release":
      return `release ${quoted(input.key)}`;
    case "Drag":
      return input.sensor ? `drag ${quoted(input.sensor)} ${input.fraction}` : "drag";
    case "Choose":
      return input.node ? `choose ${quoted(input.node)}` : "choose";
    case "Reply":
      return `answer ${quoted(input.text)}`;
    case "Adjust":
      return `slide ${quoted(input.slider)} ${input.value}`;
    case "Recall":
      return `saved ${quoted(input.variable)} ${typeof input.value === "string" ? quoted(input.value) : input.value}`;
    case "Notify":
      return `signal ${quoted(input.signal)}`;
    case "Seed":
      return `seed ${input.number}`;
    case "Stand":
      return `avatar ${input.eye.join(" ")} ${input.yaw} ${input.pitch}`;
  }
}

export class Recording {
  #lastTick = 0;

  /** @param {string | null} entries Those so far, or null if a resumed visit has lost them. */
  constructor(entries = "") {
    this.entries = entries;
  }

  /** @param {number} tick @param {Input[]} inputs */
  add(tick, inputs) {
    this.#lastTick = tick;
    if (this.entries === null) return;
    for (const input of inputs) this.entries += `${seconds(tick)} ${words(input)}\n`;
  }

  text() {
    return `# A visit of ${seconds(this.#lastTick)} seconds\nup z\n${this.entries ?? ""}`;
  }
}
