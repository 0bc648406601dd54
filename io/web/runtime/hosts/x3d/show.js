// Plays a world in an X3D browser: its sensors are the engine's input, and its frames the clock.

import { Engine } from "../../engine.js";
import { RunError, TICKS_PER_SECOND } from "../../events.js";
import { Mirror } from "./mirror.js";
import { Sounds } from "./sounds.js";
import { Viewer } from "./viewer.js";

// A slower machine slows the clock, and skips no tick.
const MOST_TICKS_A_FRAME = 20;

/** The keys of X3D's KeySensor that are no characters, from 1. */
const ACTION_KEYS = [
  ...Array.from({ length: 12 }, (_, i) => `F${i + 1}`),
  ..."HOME END PAGE_UP PAGE_DOWN UP DOWN LEFT RIGHT".split(" "),
];

export class Show {
  /** @type {Input[]} */ #inputs = [];
  /** @type {Map<string, boolean>} What the browser's Proximity and Visibility sensors say. */
  #active = new Map();
  /** @type {import("../../stage.js").Reports} */ #reports = { zones: new Map(), bumps: new Set() };
  #pointed = "";
  #time = NaN; // that the engine has reached
  #said = "";
  #failure = "";

  /** @param {Program} program @param {Staging} staging @param {Host} host */
  constructor(program, staging, host) {
    this.staging = staging;
    this.host = host;
    this.mirror = new Mirror(program, staging, host);
    this.viewer = new Viewer(staging, host);
    this.sounds = new Sounds(program, staging, host);
    this.zones = staging.wires.filter(({ use }) => use === "near" || use === "seen");
    this.engine = new Engine(program, { reports: this.#reports });
    const number = Math.floor(Math.random() * 2 ** 32);
    if (program.isRandom) this.#inputs.push({ kind: "Seed", number });
  }

  /**
   * Takes a field's new value.
   * @param {Wire} wire
   * @param {number & boolean & string & X3DNode} value Of the field's own type.
   */
  hear({ use, name }, value) {
    if (use === "frame") this.#frame(value);
    else if (use === "position") this.viewer.moved(value);
    else if (use === "orientation") this.viewer.turned(value);
    else if (use === "click") this.#inputs.push({ kind: "Click", sensor: name });
    else if (use === "over") this.#point(name, value);
    else if (use === "key") this.#press(value);
    else if (use === "actionKey") this.#press(ACTION_KEYS[value - 1] ?? "");
    else if (use === "bump") this.#reports.bumps.add(name);
    else this.#active.set(name, value);
  }

  /** @param {string} spelling */
  #press(spelling) {
    const key = this.engine.program.keyRoutes.get(spelling.toUpperCase());
    if (key) this.#inputs.push({ kind: "Press", key });
  }

  /** @param {string} sensor @param {boolean} isOver */
  #point(sensor, isOver) {
    if (!isOver && sensor !== this.#pointed) return;
    this.#pointed = isOver ? sensor : "";
    this.#inputs.push({ kind: "Point", sensor: this.#pointed });
  }

  /** @param {number} time */
  #frame(time) {
    const [{ view }, { zones }] = [this.engine, this.#reports];
    const due = Number.isNaN(this.#time) ? 1 : Math.round((time - this.#time) * TICKS_PER_SECOND);
    if (due < 1 || this.#failure) return;
    const keepsUp = due < MOST_TICKS_A_FRAME && !Number.isNaN(this.#time);
    this.#time = keepsUp ? this.#time + due / TICKS_PER_SECOND : time;
    // The browser's proximity sensors follow the view, so while that is away the engine measures.
    zones.clear();
    for (const { use, name } of this.zones) {
      const isActive = this.#active.get(name);
      if (isActive !== undefined && (use === "seen" || this.viewer.isFree))
        zones.set(name, isActive);
    }
    try {
      this.engine.step([...this.viewer.inputs(), ...this.#inputs.splice(0)]);
      for (let i = 1; i < Math.min(due, MOST_TICKS_A_FRAME); i++) this.engine.step([]);
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      this.#failure = `The world has stopped: ${error.message}`;
    }
    this.mirror.update(view);
    this.viewer.update(view, view.standing ?? this.staging.home);
    this.sounds.update(view, time);
    this.#say(this.#failure || view.message);
  }

  /** @param {string} message */
  #say(message) {
    const values = this.engine.view.screen.readouts().map(({ text }) => text);
    const all = JSON.stringify([message, values]);
    if (all !== this.#said) this.host.say(message, values);
    this.#said = all;
  }
}
