// Interprets expressions. True is 1 and false is 0.

import { RunError, TICKS_PER_SECOND } from "../events.js";
import { boundsOf, solidsBelow } from "../space/colliders.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";

/**
 * @import { Engine } from "../engine.js"
 * @import { Node } from "../space/graph.js"
 */

const STILL = 1e-3; // metres a second
const CLOSE = 1e-6;

/** So that 0.1 + 0.2 = 0.3. @type {(a: number, b: number) => boolean} */
const equal = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(a), Math.abs(b));

/** @type {Record<string, (a: number, b: number) => number | boolean>} */
const OPERATORS = {
  "=": equal,
  "!=": (a, b) => !equal(a, b),
  "<": (a, b) => a < b && !equal(a, b),
  "<=": (a, b) => a < b || equal(a, b),
  ">": (a, b) => a > b && !equal(a, b),
  ">=": (a, b) => a > b || equal(a, b),
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
};

/** @type {Record<string, Vec3>} */
const SIDES = {
  "right of": [1, 0, 0],
  "left of": [-1, 0, 0],
  behind: [0, 1, 0],
  "in front of": [0, -1, 0],
  above: [0, 0, 1],
  below: [0, 0, -1],
};

/** @type {Record<string, (term: Term, engine: Engine) => number | boolean>} */
export const EXPRESSIONS = {
  Number: (term) => term.number,
  Not: (term, { evaluate }) => !evaluate(term.value),
  Negative: (term, { evaluate }) => -evaluate(term.value),
  Clock: (_, { stage }) => stage.clock / TICKS_PER_SECOND,

  Named({ target }, { stage, evaluate }) {
    const condition = stage.conditions.get(target);
    return condition ? evaluate(condition) !== 0 : (stage.variables.get(target) ?? 0);
  },

  Operation({ left, operator, right }, { evaluate }) {
    if (operator === "And") return evaluate(left) !== 0 && evaluate(right) !== 0;
    if (operator === "Or") return evaluate(left) !== 0 || evaluate(right) !== 0;
    const [a, b] = [evaluate(left), evaluate(right)];
    if (operator === "/" && b === 0) throw new RunError("division by zero");
    const result = Number(OPERATORS[operator](a, b));
    if (!Number.isFinite(result)) throw new RunError("a number has grown too large");
    return result;
  },

  ActionTime({ target, timing }, { player, detectors }) {
    const [watch, action] = [detectors.named.get(target), player.named.get(target)];
    const elapsed = (watch ?? action?.run)?.elapsed ?? 0;
    if (timing === "elapsed") return elapsed / TICKS_PER_SECOND;
    const period = action ? player.period(action) : watch?.duration;
    if (!period || period === Infinity) return 0;
    const repeats = action?.run?.duration === Infinity && !action.lanes;
    return Math.max(period - (repeats ? elapsed % period : elapsed), 0) / TICKS_PER_SECOND;
  },

  ActionIs: ({ target, state }, { player, detectors }) =>
    ((detectors.named.get(target) ?? player.named.get(target))?.state ?? "idle") === state,

  NodeIs(term, { graph }) {
    const node = graph.named(term.node);
    if (term.trait === "exists") return graph.exists(node);
    if (term.trait === "shown") return graph.exists(node) && node.shown;
    const changes = graph.matrix(node).map((part, i) => Math.abs(part - node.previous[i]));
    const isStill = Math.max(...changes) * TICKS_PER_SECOND < STILL;
    return isStill === (term.trait === "still");
  },

  MeasureOf(term, { graph }) {
    const node = graph.named(term.node);
    const at = graph.position(node);
    if (term.measure === "speed") return v.distance(at, m.origin(node.previous)) * TICKS_PER_SECOND;
    if (term.measure === "altitude") return at[2];
    const extent = v.times(node.stretch, node.shape?.extent ?? v.ZERO);
    const sizes = m.AXES.map((i) => v.length(m.column(node.world, i)) * Math.abs(extent[i]));
    return sizes[["width", "depth", "height"].indexOf(term.measure)] ?? Math.max(...sizes);
  },

  Distance: (term, { graph }) =>
    v.distance(graph.position(graph.named(term.node)), graph.position(graph.named(term.other))),

  Gap({ target }, { detectors }) {
    const watch = detectors.named.get(target);
    return watch ? detectors.measure(watch) : 0;
  },

  Related({ relation, ...term }, { graph, detectors }) {
    const [one, other] = [graph.named(term.node), graph.named(term.other)];
    if (!(graph.exists(one) && graph.exists(other))) return false;
    if (relation === "touching") return detectors.touching(one, other);
    const offset = v.subtract(graph.position(one), graph.position(other));
    if (relation in SIDES) return v.dot(offset, SIDES[relation]) > CLOSE;
    if (relation === "inside") {
      const frame = m.invert(other.world);
      const [inner, outer] = [one, other].map((node) => box(node, frame, node === graph.avatar));
      return m.AXES.every(
        (i) => inner.low[i] >= outer.low[i] - CLOSE && inner.high[i] <= outer.high[i] + CLOSE,
      );
    }
    const before = v.distance(m.origin(one.previous), m.origin(other.previous));
    const rate = (v.length(offset) - before) * TICKS_PER_SECOND;
    return relation === "approaching" ? rate < -STILL : rate > STILL;
  },

  HasShape: (term, { graph }) => graph.named(term.node).shape?.kind === term.figure,

  HasColor: (term, { graph, stage }) =>
    v
      .subtract(stage.look(graph.named(term.node)).color, term.color)
      .every((d) => Math.abs(d) <= 0.01),
};

/**
 * The bounds of the node's own shape, or else of the solids below it, in a frame.
 * @param {Node} node @param {Matrix} frame @param {boolean} isPoint
 */
function box(node, frame, isPoint) {
  const parts = node.shape || isPoint ? [node] : solidsBelow(node);
  return m.united(parts.map((part) => boundsOf(part, m.product(frame, part.world))));
}
