// A run of the world, and what the visitor does in it. All of that goes in as recorded input.

import { Engine } from "../../engine.js";
import { RunError } from "../../events.js";
import * as m from "../../space/matrices.js";
import { Orbit, steerOrbit } from "./controls/orbit.js";
import { Viewpoints } from "./controls/viewpoints.js";
import { Walk } from "./controls/walk.js";
import { Recording } from "./recording.js";

/** @param {TraceEntry} detail */
const listener = (detail) => document.dispatchEvent(new CustomEvent("worldcue", { detail }));

/** @type {Steering} */
const AT_REST = { heading: [0, 0], turning: [0, 0], runs: false, jumps: false };

export class Visit {
  recording = new Recording();
  /** Whether the visitor has done more than look. */
  hasActed = false;
  /** @type {Input[]} For the next tick. */ #inputs = [];
  /** @type {number | undefined} */ #pointedThing;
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
    this.viewpoints = this.#newViewpoints();
    /** A "thing" is a node that has a touch or drag sensor. */
    this.things = [...new Set([...program.pointerSensors.values()].map(({ node }) => node))];
    /** Those that rules wait for. */
    this.keys = [...new Set(program.keyRoutes.values())];
  }

  /** From the start. @param {Record<string, Value>} saved What earlier visits left of the variables. */
  begin(saved = this.savedValues()) {
    const { isRandom, variables } = this.view.program;
    this.#restore(this.#beginning, new Recording());
    const [number] = crypto.getRandomValues(new Uint32Array(1));
    if (isRandom) this.#inputs.push({ kind: "Seed", number });
    for (const { name, start } of variables.filter((variable) => variable.saved)) {
      const value = saved[name];
      if (typeof value === typeof start && value !== start) {
        this.#inputs.push({ kind: "Recall", variable: name, value });
      }
    }
  }

  /** None if there is nothing to come back to. @returns {KeptVisit | undefined} */
  kept() {
    if (!this.hasActed || this.#failure) return undefined;
    return { snapshot: this.#engine.snapshot(), input: this.recording.entries };
  }

  /** @param {KeptVisit} kept */
  resume({ snapshot, input }) {
    this.#restore(snapshot, new Recording(input));
    // The hands that held these have gone since.
    for (const key of this.keys) this.release(key);
    this.drag("");
  }

  /** @returns {Record<string, Value>} */
  savedValues() {
    const { program, variables } = this.view;
    const saved = program.variables.filter((variable) => variable.saved);
    return Object.fromEntries([
      ...saved.map(({ name }) => [name, variables.get(name)]),
      ...this.#inputs.flatMap((i) => (i.kind === "Recall" ? [[i.variable, i.value]] : [])),
    ]);
  }

  /** Runs one tick. @param {Steering} steering */
  step(steering) {
    if (this.#failure) return;
    try {
      const [{ orbit, way }, { restarts }] = [this, this.view];
      if (orbit) steerOrbit(orbit, steering);
      else if (steering.heading.some(Boolean)) this.hasActed = true;
      const steps = way instanceof Walk ? way.step(orbit ? AT_REST : steering) : [];
      const [inputs, before] = [[...steps, ...this.#inputs.splice(0)], this.viewpoints.shot()];
      this.recording.add(this.#engine.tick + 1, inputs);
      this.#engine.step(inputs);
      if (restarts !== this.view.restarts && way instanceof Orbit) way.reset();
      this.viewpoints.follow(before);
    } catch (error) {
      this.#failure = `The world has stopped: ${error instanceof Error ? error.message : error}`;
      if (!(error instanceof RunError)) reportError(error);
    }
  }

  /** @param {Input} input */
  give(input) {
    this.#inputs.push(input);
    this.hasActed = true;
  }

  /** Whether the run has yet to hear of something that the visitor did. */
  get isBehind() {
    return this.#inputs.length > 0;
  }

  /** The thing that a node is part of: the nearest up the tree. @param {number} node */
  thingOf(node) {
    return this.view.lineage(node).find((above) => this.view.hasTouchSensor(above));
  }

  /** Those of its sensors that would take the pointer now. @param {number | undefined} thing */
  usableSensors(thing) {
    const { view } = this;
    try {
      return thing === undefined ? [] : view.sensorsFor(thing).filter((s) => view.isUsable(s));
    } catch (error) {
      if (error instanceof RunError) return []; // only input may stop a run, or a replay would not
      throw error;
    }
  }

  /** @param {number | undefined} thing */
  touch(thing) {
    this.point(thing);
    for (const sensor of this.usableSensors(thing)) {
      if (this.view.program.touchSensors.has(sensor)) this.give({ kind: "Click", sensor });
    }
  }

  /** @param {number | undefined} thing */
  point(thing) {
    const sensors = this.usableSensors(thing);
    const sensor = sensors.find((name) => this.#isWatched(name)) ?? sensors[0] ?? "";
    if (sensor !== this.#pointed) this.#inputs.push({ kind: "Point", sensor });
    [this.#pointed, this.#pointedThing] = [sensor, thing];
  }

  get isOnThing() {
    return this.#pointed !== "";
  }

  /** The node of the usable `highlight` sensor that is under the pointer or has the focus, or else of a hint. */
  get highlighted() {
    const sensors = this.usableSensors(this.#pointedThing);
    const { pointerSensors } = this.view.program;
    const lit = sensors.map((name) => pointerSensors.get(name)).find((s) => s?.highlight);
    return lit?.node ?? this.view.hinted;
  }

  /** @param {string} sensor @param {number} node @param {Vec3} point On that node. */
  grip(sensor, node, point) {
    return this.#engine.grip(sensor, node, point, m.column(this.eye(), 0));
  }

  /** @param {string} sensor None lets go. */
  drag(sensor, fraction = 0) {
    this.give({ kind: "Drag", sensor, fraction });
  }

  /** Gives the key as rules spell it, if any waits for it. @param {string[]} names Its names, the best first. */
  press(...names) {
    const key = names
      .map((name) => this.view.program.keyRoutes.get(name.toUpperCase()))
      .find(Boolean);
    if (key) this.give({ kind: "Press", key });
    return key;
  }

  /** @param {string} key As `press` gave it. */
  release(key) {
    this.#inputs.push({ kind: "Release", key });
  }

  /** How the visitor gets about in their own view. */
  get way() {
    return this.viewpoints.way;
  }

  /** What a drag goes round now, if anything. */
  get orbit() {
    return this.viewpoints.orbit;
  }

  /** Whether the view is the visitor's own. It is not while `View` shows something else. */
  get steers() {
    return this.view.isAvatarsView;
  }

  /** @param {number} left @param {number} up In degrees. */
  look(left, up) {
    if (this.orbit) this.orbit.look(left, up);
    else if (this.steers && this.way instanceof Walk) this.way.look(left, up);
  }

  /** A camera's matrix. */
  eye() {
    return this.viewpoints.shot().eye;
  }

  get message() {
    return this.#failure || this.view.message;
  }

  /** @param {string} sensor */
  #isWatched(sensor) {
    return this.view.awaits("Hover", sensor) || this.view.awaits("Unhover", sensor);
  }

  /** @param {KeptVisit["snapshot"]} snapshot @param {Recording} recording */
  #restore(snapshot, recording) {
    this.#engine.restore(snapshot);
    [this.recording, this.viewpoints] = [recording, this.#newViewpoints()];
    [this.#inputs, this.#failure, this.hasActed] = [[], "", false];
    [this.#pointed, this.#pointedThing] = [this.view.pointed, undefined];
  }

  #newViewpoints() {
    const [{ view }, entrance] = [this, this.#entrance];
    const way = entrance.walks ? new Walk(this.#engine, entrance) : new Orbit(view, entrance);
    return new Viewpoints(view, way, entrance);
  }
}
