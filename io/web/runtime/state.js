// All that a tick changes, as data that JSON can carry.
//
// Nodes, actions, rules and the rest are their numbers in the program. Only rigid bodies keep their
// state elsewhere, in Rapier. `load` replaces every field, so nobody else may keep hold of one.

import { NO_NODE } from "./program.js";
import * as m from "./space/matrices.js";
import * as v from "./space/vectors.js";

/**
 * @import { Fit } from "./physics/solids.js"
 * @import { Cell } from "./logic/triggers.js"
 * @typedef {{ run: number, axis: Vec3, degrees: number, local: boolean }} Turn
 */

/**
 * A node's pose in its parent: `base · position · rotation · scale`.
 *
 * The rotation is `outer · anchor · inner`. Turns about the parent's axes gather in `outer` and
 * those about the node's own in `inner`, so that a path can set `anchor` under them. Turns do not
 * commute, so taking one run's back means replaying the others: hence the log.
 * @typedef {object} Pose
 * @property {Vec3} position
 * @property {Quat} rotation
 * @property {Vec3} scale
 * @property {Matrix} [base]
 * @property {Vec3} followed The position without what actions added.
 * @property {Vec3} followedScale The same of the scale.
 * @property {Quat} anchor
 * @property {Quat} outer
 * @property {Quat} inner
 * @property {Turn[]} log
 * @property {Quat[]} beforeLog Outer and inner.
 */

/**
 * One playing of an action.
 * @template [Memory=unknown]
 * @typedef {object} Run
 * @property {number} number
 * @property {number} action
 * @property {number | null} period The ticks of one pass, or null if it has no end.
 * @property {number | null} duration Null also if it repeats.
 * @property {Memory} memory Whatever else its kind must remember.
 * @property {number} elapsed
 * @property {boolean} atEnd
 * @property {boolean} atStart
 * @property {number} progress
 * @property {number | null} lap
 * @property {Vec3} shifted How far it has moved its node's origin.
 * @property {number[]} numbers What its action's formulas came to.
 */

/**
 * @typedef {{ runs: number[], endedAt: number | null }} Lane
 *   How far a group's run has come along one of its sequences.
 * @typedef {{ lanes: Lane[], history: number[], picked: number | null }} GroupMemory
 *   The history has every run that it has begun or taken over. If a lane was picked at random, only that plays.
 * @typedef {Readonly<{ phase: Phase, run: number | null, backward: boolean }>} Playback
 *   What the controls have left an action at: its latest run, and the way that it last went.
 * @typedef {{ deadline: number, age: number }} Timeout
 *   The end of a wait. A `Not Intime` raises it, for its own rule alone.
 * @typedef {{ cells: Cell[] }} RuleState Of its trigger's operators.
 * @typedef {{ node: number, origin: Matrix | null, progress: number, action?: number }} Viewpoint
 *   The view is `progress` of the way from the camera matrix `origin` to the node's. A `View` chose it.
 * @typedef {{ node: number, action: number, matrix: Matrix }} Taken
 *   A thing, the `Carry` that took it, and where it was in the world.
 * @typedef {{ score: number, total: number, passed: boolean | null, tick: number }} Result
 * @typedef {[string, string][]} Outfit
 *   Which material a node wears in place of each of its own. The name "" stands for all the others.
 */

export class State {
  /** @type {Record<number, Pose>} Of the nodes that actions have had. */ poses = {};
  /** @type {Record<number, true>} Whose pose is only in `local`. */ imposed = {};
  /** @type {Record<number, boolean>} Bodies that are attached to something. */ carried = {};
  /** @type {Record<number, Vec3>} Where a from-joint has slid to. */ joints = {};
  /** @type {Record<number, Fit>} The scale in each collision shape. */ fits = {};
  /** @type {[number, Vec3][]} */ impulses = [];
  /** @type {Record<number, boolean>} Hidden by their tracks, but not their children. */ blanked =
    {};

  /** @type {Record<number, number>} As each detector last announced. */ gaps = {};
  /** @type {Record<number, Playback>} */ playbacks = {};
  /** @type {Record<number, number>} For each action under way, its place in the order of playing. */
  moving = {};
  playsBegun = 0;
  /** @type {Record<number, Run>} */ runs = {};
  runsBegun = 0;
  nextSweep = 0; // at this value of `runsBegun`
  /** @type {Record<number, RuleState>} */ rules = {};
  /** @type {[Timeout, number][]} With each one's rule; by deadline, then by age. */ waits = [];
  waitsBegun = 0;
  /** @type {Record<number, boolean>} */ trueConditions = {};
  /** @type {Record<number, Look>} */ looks = {};
  /** @type {[number, number][]} Each Animate and its progress, the latest last. */ clips = [];
  message = "";
  /** @type {number | null} The run whose message that is. */ speaker = null;
  /** @type {[number | null, string]} The same of the last without a time. */
  standingMessage = [null, ""];
  /** @type {number | null} The run of a `Hint` that is answered at the end of this tick. */
  hintAsked = null;
  /** @type {[number, number] | null} Such a run, and the node that it points at. */ hinted = null;
  /** @type {Record<number, string>} What has been written on nodes. */ texts = {};
  /** @type {Record<number, Outfit>} */ outfits = {};
  /** @type {Taken[]} See `carriedThings` in space/avatar.js. */ taken = [];
  chosen = NO_NODE;
  dragged = "";
  /** @type {Record<number, number>} The run that last spawned each copy. */ births = {};
  teleports = 0; // of the avatar
  clock = 0; // ticks since the start or the last restart
  /** @type {number[] | null} The variables that a pending one keeps. */ restart = null;

  // A restart leaves these.
  tick = -1; // the last that was run
  restarts = 0;
  pointed = "";
  /** @type {Standing | null} */ standing = null;
  /** @type {string[]} Keys, as their routes spell them. */ held = [];
  random = 0; // the generator of `Stage.draw`
  /** @type {Result | null} */ result = null;

  /** Before the first tick. The graph has yet to work out its matrices. @param {Program} program */
  constructor({ nodes, parents, zones, detectors, variables, conditions, parts, avatar }) {
    this.parents = [...parents];
    /** @type {Record<number, number[]>} Of NO_NODE too. */
    this.children = { ...nodes.map(() => []), [NO_NODE]: [] };
    for (const [node, parent] of parents.entries()) this.children[parent].push(node);
    /** @type {Matrix[]} */
    this.local = nodes.map(() => m.IDENTITY);
    this.world = [...this.local];
    this.previous = [...this.local]; // at the end of the tick before
    /** @type {Vec3[]} Of the shape alone. */
    this.stretch = nodes.map(() => v.ONE);
    this.presence = nodes.map((node) => node.presence);
    this.present = nodes.map(() => true); // neither it nor anything above it is hidden
    this.shown = nodes.map(() => true);
    this.unseenChanges = nodes.map(() => 0); // see `ChangeFlag` in space/graph.js

    this.inside = zones.map(() => false);
    /** @type {Phase[]} */
    this.detectorPhases = detectors.map(({ paused }) => (paused ? "paused" : "running"));
    this.detectorTicks = detectors.map(() => 0);
    this.close = detectors.map(() => false);
    this.unchecked = detectors.map(() => true);
    this.unstarted = detectors.map(({ paused }) => paused);

    this.variables = variables.map(({ start }) => start);
    this.onScreen = parts.map(({ hidden }) => !hidden);
    this.dueConditions = conditions.map(({ isAwaited }) => isAwaited);
    /** @type {Viewpoint} */
    this.viewpoint = { node: avatar, origin: null, progress: 1 };
  }

  frozen() {
    return JSON.stringify(this);
  }

  /** @param {string} frozen */
  load(frozen) {
    Object.assign(this, JSON.parse(frozen));
  }
}
