// A run of the world, and what the visitor does in it.

import { Engine } from "../../engine.js";
import { RunError } from "../../events.js";
import { Orbit } from "./controls/orbit.js";
import { Walk } from "./controls/walk.js";
import { Recording } from "./recording.js";

/** @param {TraceEntry} detail */
const listener = (detail) => document.dispatchEvent(new CustomEvent("worldcue", { detail }));

export class Visit {
  recording = new Recording();
  /** @type {Input[]} For the next tick. */ #inputs = [];
  #pointed = "";
  #failure = "";
  #engine;
  #beginning;
  #entrance;

  /** @param {Program} program @param {Entrance} entrance @param {Rapier | undefined} rapier */
  constructor(program, entrance, rapier) {
    this.#engine = new Engine(program, { rapier, listener });
    this.#beginning = this.#engine.snapshot();
    this.#entrance = entrance;
    this.view = this.#engine.view;
    this.way = this.#newWay();
    /** A "thing" is a node that has a touch sensor. */
    this.things = [...new Set(program.touchSensors.values())];
    /** Those that rules wait for. */
    this.keys = [...new Set(program.keyRoutes.values())];
  }

  restart() {
    this.#engine.restore(this.#beginning);
    this.recording = new Recording();
    [this.#inputs, this.#pointed, this.#failure] = [[], "", ""];
    this.way = this.#newWay();
  }

  /** Runs one tick. @param {Steering} steering */
  step(steering) {
    if (this.#failure) return;
    try {
      const inputs = [...this.way.step(steering), ...this.#inputs.splice(0)];
      this.recording.add(this.#engine.tick + 1, inputs);
      this.#engine.step(inputs);
    } catch (error) {
      this.#failure = `The world has stopped: ${error instanceof Error ? error.message : error}`;
      if (!(error instanceof RunError)) reportError(error);
    }
  }

  /** The thing that a node is part of: the nearest up the tree. @param {number} node */
  thingOf(node) {
    return this.view.lineage(node).find((above) => this.view.hasTouchSensor(above));
  }

  /** @param {number | undefined} thing */
  touch(thing) {
    this.point(thing);
    for (const sensor of this.#sensorsOn(thing)) this.#inputs.push({ kind: "Click", sensor });
  }

  /** @param {number | undefined} thing */
  point(thing) {
    const sensors = this.#sensorsOn(thing);
    const sensor = sensors.find((name) => this.#isWatched(name)) ?? sensors[0] ?? "";
    if (sensor !== this.#pointed) this.#inputs.push({ kind: "Point", sensor });
    this.#pointed = sensor;
  }

  /** Says whether a rule waits for the key. @param {string[]} names Its names, the best first. */
  press(...names) {
    const key = names
      .map((name) => this.view.program.keyRoutes.get(name.toUpperCase()))
      .find(Boolean);
    if (key) this.#inputs.push({ kind: "Press", key });
    return Boolean(key);
  }

  /** Whether the view is the visitor's to turn. It is not while `View` shows something else. */
  get steers() {
    return this.view.isAvatarsView;
  }

  /** @param {number} left @param {number} up In degrees. */
  look(left, up) {
    if (this.steers) this.way.look(left, up);
  }

  /** A camera's matrix. */
  eye() {
    return this.view.eye() ?? this.way.restingEye();
  }

  get message() {
    return this.#failure || this.view.message;
  }

  get values() {
    return this.view.screen.readouts().map(({ text }) => text);
  }

  /** @param {number | undefined} thing */
  #sensorsOn(thing) {
    return thing === undefined ? [] : this.view.sensorsFor(thing);
  }

  /** @param {string} sensor */
  #isWatched(sensor) {
    return this.view.awaits("Hover", sensor) || this.view.awaits("Unhover", sensor);
  }

  #newWay() {
    const entrance = this.#entrance;
    return entrance.walks ? new Walk(this.#engine, entrance) : new Orbit(this.view, entrance);
  }
}
