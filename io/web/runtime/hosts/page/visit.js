// One visit, from the start until Restart is pressed: a run, and what the visitor does in it.

import { RunError, showNumber } from "../../events.js";
import { Orbit } from "./controls/orbit.js";
import { Walk } from "./controls/walk.js";
import { Recording } from "./recording.js";
import { Stage } from "./stage.js";

/** A "thing" is a node that has a touch sensor. */
export class Visit {
  recording = new Recording();
  /** @type {Input[]} For the next tick. */ #inputs = [];
  #pointed = "";
  #failure = "";
  #data;

  /** @param {PageData} data @param {Rapier | undefined} rapier */
  constructor(data, rapier) {
    this.#data = data;
    this.stage = new Stage(data, rapier, (detail) =>
      document.dispatchEvent(new CustomEvent("worldcue", { detail })),
    );
    this.way = new (data.entrance.walks ? Walk : Orbit)(this.stage, data.entrance);
  }

  /** Runs one tick. @param {Steering} steering */
  step(steering) {
    if (this.#failure) return;
    try {
      const inputs = [...this.way.step(steering), ...this.#inputs.splice(0)];
      this.recording.add(this.stage.tick + 1, inputs);
      this.stage.step(inputs);
    } catch (error) {
      this.#failure = `The world has stopped: ${error instanceof Error ? error.message : error}`;
      if (!(error instanceof RunError)) reportError(error);
    }
  }

  /** @param {number | undefined} thing */
  touch(thing) {
    this.point(thing);
    for (const sensor of this.#sensorsOn(thing)) this.#inputs.push({ kind: "Click", sensor });
  }

  /** @param {number | undefined} thing */
  point(thing) {
    const sensors = this.#sensorsOn(thing);
    const sensor = sensors.find((name) => this.#data.hovered.includes(name)) ?? sensors[0] ?? "";
    if (sensor !== this.#pointed) this.#inputs.push({ kind: "Point", sensor });
    this.#pointed = sensor;
  }

  /** Says whether a rule waits for the key. @param {string[]} names Its names, the best first. */
  press(...names) {
    const key = names.map((name) => this.stage.awaitedKey(name)).find(Boolean);
    if (key) this.#inputs.push({ kind: "Press", key });
    return Boolean(key);
  }

  /** Whether the view is the visitor's to turn. It is not while `View` shows something else. */
  get steers() {
    return this.stage.viewNode === undefined;
  }

  /** @param {number} left @param {number} up In degrees. */
  look(left, up) {
    if (this.steers) this.way.look(left, up);
  }

  /** A camera's matrix. */
  eye() {
    return this.stage.eye() ?? this.way.restingEye();
  }

  get message() {
    return this.#failure || this.stage.message;
  }

  get values() {
    return this.stage.shownVariables().map(([name, value]) => `${name}: ${showNumber(value)}`);
  }

  /** @param {number | undefined} thing */
  #sensorsOn(thing) {
    return this.stage.sensors.get(thing ?? -1) ?? [];
  }
}
