// The tick. Given the same program and input, this gives the trace of the Python engine in engine/,
// whose modules, classes and functions have the same names.

import { event, keyOf, RunError, TICKS_PER_SECOND } from "./events.js";
import { Conditions } from "./logic/conditions.js";
import { Deeds } from "./logic/deeds.js";
import { Interpreter } from "./logic/expressions.js";
import { Grip } from "./logic/grip.js";
import { lookUp } from "./logic/hints.js";
import { Rules } from "./logic/rules.js";
import { Detectors } from "./sensing/detectors.js";
import { Walker } from "./sensing/walker.js";
import { Zones } from "./sensing/zones.js";
import { placeAvatar } from "./space/avatar.js";
import * as m from "./space/matrices.js";
import { basisOf } from "./space/pose.js";
import { Stage } from "./stage.js";
import { RunView } from "./view.js";

/**
 * @import { BodiesSnapshot } from "./space/dynamics.js"
 * @import { Reports } from "./stage.js"
 * @import { Timeout } from "./state.js"
 * @typedef {{ state: string, bodies: BodiesSnapshot | null }} Snapshot
 *   A run between two ticks. JSON can carry it.
 */

const MAX_CASCADE = 50_000; // events that rules cause in one tick, beyond ten for each rule
const MAX_RESTARTS = 100; // in one tick
const RECENT = 2000;

export class Engine {
  #stage;
  #state;
  #interpreter;
  #player;
  #deeds;
  #rules;
  #conditions;
  #zones;
  #detectors;
  #tracks;
  #firstFrame;
  #start;
  #longestCascade;
  // These two matter only within a tick.
  /** @type {number[]} The rules that fired. */ #recent = [];
  #restartsBefore = 0;

  /**
   * Without Rapier, bodies stay where they are and there is no walker.
   * @param {Program} program
   * @param {{ listener?: (entry: TraceEntry) => void, rapier?: Rapier, reports?: Reports }} options
   */
  constructor(program, { listener, rapier, reports } = {}) {
    this.program = program;
    this.listener = listener;
    const stage = new Stage(program, rapier, reports);
    const interpreter = new Interpreter(stage);
    this.view = new RunView(interpreter);
    this.#deeds = new Deeds(interpreter);
    this.#stage = stage;
    this.#state = stage.state;
    this.#interpreter = interpreter;
    this.#player = interpreter.player;
    this.#rules = new Rules(interpreter);
    this.#conditions = new Conditions(interpreter);
    this.#zones = new Zones(stage);
    this.#detectors = new Detectors(stage);
    this.#tracks = program.nodes.flatMap(({ track }, node) =>
      track
        ? [{ ...track, node, undoRest: m.invert(basisOf(stage.graph.declaredPose(node))) }]
        : [],
    );
    this.#firstFrame = this.#tracks.reduce((first, t) => Math.min(first, t.firstFrame), Infinity);
    this.#longestCascade = MAX_CASCADE + 10 * Object.keys(program.rules).length;
    this.#start = this.#state.frozen();
  }

  /** The last that was run. */
  get tick() {
    return this.#state.tick;
  }

  /** Runs the next tick. Inputs have z up. @param {Iterable<Input>} inputs */
  step(inputs = []) {
    const [stage, state] = [this.#stage, this.#state];
    state.tick += 1;
    this.#restartsBefore = state.restarts;
    stage.spawns = 0;
    stage.graph.beginTick();
    if (this.program.probes) stage.dynamics.catchUp();
    if (state.tick) state.clock += 1;
    else stage.raiseEvent(event("Startup"));
    for (const deed of inputs) this.#deeds.take(deed);
    stage.queue.push(...this.#rules.clockEvents());
    stage.inDeclaredOrder(() => this.#player.step());
    this.#animate();
    if (state.tick) stage.dynamics.step();
    else if (stage.dynamics.dynamic.size) stage.dynamics.start();
    this.#sense();
    this.#restartIfAsked();
    this.#settle();
    if (state.hintAsked !== null) this.#giveHint(state.hintAsked);
  }

  /** @param {number} run */
  #giveHint(run) {
    const state = this.#state;
    const { target } = /** @type {Term<"Hint">} */ (
      this.program.actions[state.runs[run].action].term
    );
    const { text, node } = lookUp(this.#interpreter, target.name);
    state.hintAsked = null;
    state.hinted = node === undefined ? null : [run, node];
    if (state.speaker === run) state.message = text;
  }

  /** Ends the run: raises `Shutdown`, if a rule waits for it. */
  finish() {
    this.#stage.announce(event("Shutdown"));
    this.#settle();
  }

  /** @returns {Snapshot} */
  snapshot() {
    return { state: this.#state.frozen(), bodies: this.#stage.dynamics.snapshot() };
  }

  /** @param {Snapshot} snapshot */
  restore({ state, bodies }) {
    this.#state.load(state);
    this.#stage.queue.length = 0;
    this.#stage.graph.noteRestored();
    this.#stage.dynamics.restore(bodies);
  }

  /** Gives Rapier's memory back, which is not collected as garbage. */
  free() {
    this.#stage.dynamics.restore(null);
  }

  /** @param {Stand} home */
  walker(home, floor = -Infinity) {
    return new Walker(this.#stage, home, floor);
  }

  /** @param {string} sensor @param {number} node @param {Vec3} point @param {Vec3} right */
  grip(sensor, node, point, right) {
    return new Grip(this.#stage, sensor, node, point, right);
  }

  #animate() {
    const [{ graph }, { clock }] = [this.#stage, this.#state];
    const frames = Math.floor((clock * this.program.frameRate) / TICKS_PER_SECOND + 1e-9);
    for (const { node, firstFrame, matrices, undoRest } of this.#tracks) {
      const wanted = this.#firstFrame + frames - firstFrame;
      const frame = Math.min(Math.max(wanted, 0), matrices.length - 1);
      graph.pose(node).base = m.product(matrices[frame], undoRest);
      if (!clock) graph.jump(node);
    }
  }

  #sense() {
    this.#stage.inDeclaredOrder(() => {
      this.#zones.check();
      this.#detectors.check();
    });
    this.#conditions.check();
  }

  #settle() {
    const [{ queue }, rules] = [this.#stage, this.#rules];
    this.#recent = [];
    for (let left = this.#longestCascade + queue.length; left; left--) {
      const next = queue.shift();
      if (next) {
        const kind = next.kind === "NotVisible" ? "Not Visible" : next.kind;
        this.listener?.({ tick: this.tick, event: kind, name: next.name });
        const key = keyOf(rules.asAwaited(next));
        this.#react(key, this.program.listeners.get(key)?.rules ?? []);
        continue;
      }
      const due = rules.nextTimeout();
      if (!due) return this.#stage.graph.endTick();
      this.#react(due[0], [due[1]]);
    }
    throw this.#endlessCascade();
  }

  /** @param {string | Timeout} heard An event is its key. @param {readonly number[]} rules */
  #react(heard, rules) {
    const decided = this.#rules.react(heard, rules);
    for (const { rule, commands } of decided) {
      this.#recent.push(rule);
      for (const { verb, name, action, detector } of commands) {
        this.listener?.({ tick: this.tick, control: verb, name, rule });
        if (action !== undefined) this.#player.control(action, verb);
        else if (detector !== undefined) this.#detectors.control(detector, verb);
        this.#restartIfAsked();
      }
    }
    if (decided.length) this.#conditions.check();
  }

  #restartIfAsked() {
    const [stage, state] = [this.#stage, this.#state];
    const {
      restart: kept,
      variables,
      tick,
      restarts,
      pointed,
      standing,
      held,
      random,
      result,
    } = state;
    if (!kept) return;
    if (restarts - this.#restartsBefore >= MAX_RESTARTS) throw this.#endlessCascade();
    // What the old world raised goes with it, but the visitor did not act in vain.
    const deeds = stage.queue.filter(({ kind }) => kind === "Touch" || kind === "Key");
    this.restore({ state: this.#start, bodies: null });
    Object.assign(state, { tick, restarts: restarts + 1, pointed, standing, held, random, result });
    if (standing) placeAvatar(stage.graph, standing);
    if (stage.dynamics.dynamic.size) stage.dynamics.start();
    for (const [variable, { saved }] of this.program.variables.entries()) {
      if (saved || kept.includes(variable)) state.variables[variable] = variables[variable];
    }
    stage.queue.push(event("Startup"), ...deeds, ...this.#rules.clockEvents());
    this.#animate();
    this.#sense();
  }

  #endlessCascade() {
    const recent = this.#recent.slice(-RECENT);
    const again = recent.filter((number, i) => recent.indexOf(number) < i);
    const looping = [...new Set(again.length ? again : recent)].sort((a, b) => a - b).slice(0, 20);
    const names = looping.map((number) => `rule ${number}`).join(", ");
    return new RunError(`an endless loop within tick ${this.tick}: these keep firing: ${names}`);
  }
}
