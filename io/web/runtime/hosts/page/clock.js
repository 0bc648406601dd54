// Says how many ticks are due for a drawn frame.

import { TICKS_PER_SECOND } from "../../events.js";

const MOST_TICKS = 8; // for one frame, as in Play; a slower device slows the clock

export class Clock {
  /** @type {number | undefined} */ #then;
  // Begun at a half, it keeps the jitter of a 60 Hz screen from giving frames of 0 and 2 ticks.
  #rest = 0.5;

  /** @param {number} now In milliseconds. */
  ticksDue(now) {
    this.#rest += this.#then === undefined ? 1 : ((now - this.#then) / 1000) * TICKS_PER_SECOND;
    this.#then = now;
    const due = Math.floor(this.#rest);
    this.#rest -= due;
    return Math.min(due, MOST_TICKS);
  }

  /** The time until the next frame does not count. */
  pause() {
    this.#then = undefined;
  }
}
