// The tick. Given the same world and input, this gives the trace of the Python engine in engine/,
// whose modules have the same names.

import { Playable, Player, RUNS } from "./actions/player.js";
import { event, RunError, TICKS_PER_SECOND } from "./events.js";
import { EXPRESSIONS } from "./logic/expressions.js";
import { Rules } from "./logic/rules.js";
import { Detectors } from "./sensing/detectors.js";
import { Visitor } from "./sensing/visitor.js";
import { Zones } from "./sensing/zones.js";
import * as m from "./space/matrices.js";
import { Stage } from "./stage.js";

/**
 * @import { Rule } from "./logic/rules.js"
 * @import { Timeout } from "./logic/triggers.js"
 */

const MAX_CASCADE = 50_000; // events that rules cause in one tick, beyond ten for each rule
const MAX_RESTARTS = 100; // in one tick
const RECENT = 2000;

export class Engine {
  tick = -1; // the last that was run
  /** @type {Occurrence[]} */ #queue = [];
  /** @type {{ order: number, event: Occurrence }[] | undefined} */ #batch;
  /** @type {Map<Term, Playable>} By the control that plays it. */ #unnamed = new Map();
  /** @type {Map<string, boolean>} The conditions that `Becomes` waits for. */ #truths = new Map();
  /** @type {number[]} The rules that fired in this tick. */ #fired = [];
  #restarts = 0; // in this tick

  /** @type {Evaluate} */
  evaluate = (term) => Number(EXPRESSIONS[term.kind](term, this));

  /** @type {Raise} */
  #raise = (event, order = this.player.acting) => {
    if (this.#batch) this.#batch.push({ order, event });
    else this.#queue.push(event);
  };

  /** @param {World} world @param {Pick<Host, "listener" | "rapier">} host */
  constructor(world, { listener, rapier }) {
    this.listener = listener;
    this.rules = new Rules(world.declarations);
    this.stage = new Stage(world, this.#raise, this.rules.listening, rapier);
    this.graph = this.stage.graph;
    this.player = new Player(this.stage, this.evaluate);
    this.visitor = new Visitor(this.stage);
    this.zones = new Zones(this.stage);
    this.detectors = new Detectors(this.stage);
    for (const [order, found] of world.declarations.filter(({ muted }) => !muted).entries()) {
      this.#declare(found, order);
    }
    for (const term of this.rules.awaited) {
      if (term.kind === "Passed") this.player.named.get(term.target)?.marks.push(term);
    }
    this.tracks = this.graph.nodes.flatMap((node) => {
      const { track } = node.declared;
      return track ? [{ ...track, node, undoRest: m.invert(node.declaredPose().matrix()) }] : [];
    });
    this.firstFrame = this.tracks.reduce((first, t) => Math.min(first, t.firstFrame), Infinity);
  }

  /** @param {Declaration} found @param {number} order */
  #declare(found, order) {
    const { name, term } = found;
    if (term.kind === "TouchSensor") this.visitor.sensors.set(name, this.graph.nodes[found.node]);
    else if (/^(Proximity|Visibility)Sensor/.test(term.kind)) this.zones.add(found, order);
    else if (/^(CollisionSensor|Detect)/.test(term.kind)) this.detectors.add(found, order);
    else if (term.kind in RUNS || term.members) {
      this.player.named.set(name, new Playable(term, name, order));
    } else if (this.rules.listening.has(event("Becomes", name).key)) this.#truths.set(name, false);
  }

  /** Runs the next tick. @param {Input[]} inputs */
  step(inputs) {
    const { stage } = this;
    this.tick += 1;
    this.#restarts = 0;
    this.graph.beginTick();
    if (this.tick) stage.clock += 1;
    else this.#queue.push(event("Startup"));
    for (const deed of inputs) this.visitor.do(deed);
    this.#queue.push(...this.rules.clockEvents(stage.clock));
    this.#inDeclaredOrder(() => this.player.step());
    this.#animate();
    if (this.tick) stage.dynamics.step();
    else stage.dynamics.start();
    this.#sense();
    this.#restartIfAsked();
    this.#settle();
  }

  /** Ends the run. */
  finish() {
    this.stage.announce(event("Shutdown"));
    this.#settle();
  }

  /** @param {() => void} work */
  #inDeclaredOrder(work) {
    this.#batch = [];
    work();
    for (const { event } of this.#batch.sort((a, b) => a.order - b.order)) this.#queue.push(event);
    this.#batch = undefined;
  }

  #animate() {
    const { clock, world } = this.stage;
    const now = this.firstFrame + Math.floor((clock * world.frameRate) / TICKS_PER_SECOND + 1e-9);
    for (const { node, firstFrame, matrices, undoRest } of this.tracks) {
      const frame = Math.min(Math.max(now - firstFrame, 0), matrices.length - 1);
      this.graph.pose(node).base = m.product(matrices[frame], undoRest);
      if (!clock) this.graph.jump(node);
    }
  }

  #sense() {
    this.#inDeclaredOrder(() => {
      this.zones.check();
      this.detectors.check();
    });
    this.#checkConditions();
  }

  #checkConditions() {
    for (const [target, held] of this.#truths) {
      const holds = this.evaluate({ kind: "Named", target }) !== 0;
      if (holds && !held) this.#queue.push(event("Becomes", target));
      this.#truths.set(target, holds);
    }
  }

  #settle() {
    const { rules, tick } = this;
    this.#fired = [];
    for (let left = MAX_CASCADE + 10 * rules.live.length + this.#queue.length; left; left--) {
      const next = this.#queue.shift();
      if (next) {
        const kind = next.kind === "NotVisible" ? "Not Visible" : next.kind;
        this.listener?.({ tick, event: kind, name: next.name });
        this.#react(next, rules.listening.get(next.key) ?? []);
        continue;
      }
      const due = rules.nextTimeout(this.stage.clock);
      if (!due) return;
      this.#react(due.wait, [due.rule]);
    }
    throw this.#endlessCascade();
  }

  #endlessCascade() {
    const recent = this.#fired.slice(-RECENT);
    const again = recent.filter((number, i) => recent.indexOf(number) < i);
    const looping = [...new Set(again.length ? again : recent)].sort((a, b) => a - b).slice(0, 20);
    const names = looping.map((number) => `rule ${number}`).join(", ");
    return new RunError(`an endless loop within tick ${this.tick}: these keep firing: ${names}`);
  }

  /** Every `If` is evaluated before any control applies. @param {Occurrence | Timeout} heard @param {Rule[]} rules */
  #react(heard, rules) {
    const decided = rules
      .filter(({ machine }) => machine.hear(heard, this.stage.clock))
      .map(({ number, term }) => ({
        number,
        controls: !term.test || this.evaluate(term.test) ? term.then : term.otherwise,
      }));
    for (const { number, controls } of decided) {
      this.#fired.push(number);
      for (const control of controls) {
        this.#issue(number, control);
        this.#restartIfAsked();
      }
    }
    if (decided.length) this.#checkConditions();
  }

  /** @param {number} rule @param {Term} control */
  #issue(rule, control) {
    const { action, verb } = control;
    const name = action.kind === "Use" ? action.target : `(${action.kind})`;
    this.listener?.({ tick: this.tick, control: verb, name, rule });
    if (action.kind !== "Use" && !this.#unnamed.has(control)) {
      this.#unnamed.set(control, new Playable(action));
    }
    const playable = this.#unnamed.get(control) ?? this.player.named.get(name);
    const watch = this.detectors.named.get(name);
    // A name that is neither is muted.
    if (playable) this.player.control(playable, verb);
    else if (watch) this.detectors.control(watch, verb);
  }

  #restartIfAsked() {
    const { stage, visitor } = this;
    if (!stage.restart) return;
    const kept = [...stage.variables].filter(([name]) => stage.restart?.includes(name));
    // What the old world raised goes with it, but the visitor did not act in vain.
    const deeds = this.#queue.filter(({ kind }) => kind === "Touch" || kind === "Key");
    this.#restarts += 1;
    if (this.#restarts > MAX_RESTARTS) throw this.#endlessCascade();
    for (const part of [stage, this.player, this.rules, this.zones, this.detectors]) part.reset();
    for (const name of this.#truths.keys()) this.#truths.set(name, false);
    if (visitor.standing) visitor.stand(visitor.standing);
    stage.dynamics.start();
    for (const [name, value] of kept) stage.variables.set(name, value);
    this.#queue = [event("Startup"), ...deeds, ...this.rules.clockEvents(0)];
    this.#animate();
    this.#sense();
  }
}
