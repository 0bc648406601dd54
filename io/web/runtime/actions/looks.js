// The runs of actions that change looks, the view, variables and the run itself.

import { event, showNumber, ticks, tooLarge } from "../events.js";
import * as v from "../space/vectors.js";
import { Progressing, Run } from "./runs.js";

/** @import { Stage } from "../stage.js" */

/** Whoever shows the run makes the noise. */
export class Sound extends Run {
  /** @param {Term} term @param {Stage} stage */
  static periodOf(term, stage) {
    return ticks(stage.resources.get(term.file)?.seconds ?? 0);
  }
}

class Restyling extends Progressing {
  /** The node's look, for the caller to change. */
  restyle() {
    this.stage.restyled.add(this.node);
    this.stage.announce(event("Restyled", this.term.node));
    return this.stage.look(this.node);
  }
}

export class Paint extends Restyling {
  #way = v.subtract(this.term.color, this.stage.look(this.node).color);

  /** @param {number} step */
  advance(step) {
    const look = this.restyle();
    look.color = v.add(look.color, v.scaled(this.#way, step));
    this.checkRange("colour", look.color);
  }
}

export class Change extends Restyling {
  #way = this.term.amount - this.stage.look(this.node).qualities[this.term.quality];

  /** @param {number} step */
  advance(step) {
    const [{ qualities }, { quality }] = [this.restyle(), this.term];
    qualities[quality] += this.#way * step;
    this.checkRange(quality, [qualities[quality]]);
  }
}

export class View extends Progressing {
  #before = this.stage.viewpoint;
  #origin = this.stage.view();

  /** @param {number} _step @param {number} progress */
  advance(_step, progress) {
    const flying = { node: this.node, origin: this.#origin, progress };
    this.stage.viewpoint = progress ? flying : this.#before;
  }
}

export class Say extends Run {
  /** @param {Term} term */
  static periodOf(term) {
    return ticks(term.limit ?? 0);
  }

  begin() {
    this.stage.speaker = this;
    this.seek();
  }

  seek() {
    if (this.period && this.elapsed === this.period) this.undo();
    if (this.stage.speaker !== this) return;
    /** @type {Term[]} */
    const parts = this.term.message;
    this.stage.message = parts.map((part) => part.text ?? showNumber(this.evaluate(part))).join("");
  }

  undo() {
    if (this.stage.speaker !== this) return;
    this.stage.speaker = undefined;
    this.stage.message = "";
  }
}

export class Send extends Run {
  seek() {
    this.stage.raise(event("Signal", this.term.signal));
  }
}

export class Assign extends Run {
  #before = 0;
  #after = 0;

  get #value() {
    return this.stage.variables.get(this.term.target) ?? 0;
  }

  seek() {
    [this.#before, this.#after] = [this.#value, this.evaluate(this.term.value)];
    this.stage.variables.set(this.term.target, this.#after);
  }

  undo() {
    const value = this.#before + (this.#value - this.#after);
    if (!Number.isFinite(value)) throw tooLarge("value", this.term.target);
    this.stage.variables.set(this.term.target, value);
  }
}

export class Restart extends Run {
  seek() {
    this.stage.restart = this.term.keep.map((/** @type {Term} */ kept) => kept.target);
  }
}
