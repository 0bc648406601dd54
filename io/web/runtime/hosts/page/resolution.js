// Chooses how many pixels to draw, by how fast the device has been drawing.

const SLOW = 1000 / 24; // milliseconds for a frame, like the next
const FAST = 1000 / 55;
const STEP = 0.75;
const FEWEST_PIXELS = 320 * 200;
const SAMPLE = { frames: 5, milliseconds: 500 }; // both at least, for one decision
const PIXELS_A_FRAME = 300_000; // that the passes over a still picture may take together

export class Resolution {
  #scale = 1;
  /** @type {number[]} */ #times = [];
  #fastSamples = 0;
  #patience = 4; // fast samples before it tries more pixels

  /** Pixels to draw for each of the page's, on a device that keeps up. */
  get best() {
    return Math.min(devicePixelRatio, 2);
  }

  get current() {
    const least = Math.max(Math.sqrt(FEWEST_PIXELS / (innerWidth * innerHeight)), 1 / 3);
    return Math.min(Math.max(this.best * this.#scale, least), this.best);
  }

  /** Over a still picture. They are few enough that the visitor's next move need not wait. */
  get passesAFrame() {
    const pixels = innerWidth * innerHeight * this.best ** 2;
    return this.current < this.best ? 1 : Math.max(Math.floor(PIXELS_A_FRAME / pixels), 1);
  }

  /** @param {number} milliseconds That a frame took, from its start to the next one's. */
  note(milliseconds) {
    const times = this.#times;
    times.push(milliseconds);
    const total = times.reduce((sum, time) => sum + time);
    if (times.length < SAMPLE.frames || total < SAMPLE.milliseconds) return;
    const median = times.sort((a, b) => a - b)[times.length >> 1];
    this.#times = [];
    this.#fastSamples = median < FAST ? this.#fastSamples + 1 : 0;
    if (median > SLOW) {
      this.#scale = (this.current / this.best) * STEP;
    } else if (this.#fastSamples >= this.#patience && this.#scale < 1) {
      this.#scale /= STEP;
      // Each try waits longer, so that a device on the edge does not go back and forth.
      [this.#fastSamples, this.#patience] = [0, this.#patience * 2];
    }
  }
}
