// The runs of actions that change how things look, and what the view is.

import { event, ticks } from "../events.js";
import * as m from "../space/matrices.js";
import { follow } from "../space/pose.js";
import * as v from "../space/vectors.js";
import { Progressing, runs } from "./runs.js";

/** @import { Run, Viewpoint } from "../state.js" */

/**
 * Moves the node by the Action's sampled poses, where Play has Blender do that. Whoever shows the run
 * applies the rest: bones, shape keys and materials.
 * @extends {Progressing<"Animate">}
 */
class AnimateRunner extends Progressing {
  /** @type {ResourceData | undefined} */ #clip = this.program.resources[this.term.clip];

  period() {
    return ticks((this.term.limit ?? this.#clip?.seconds ?? 0) / this.term.speed);
  }

  /** @param {Run} run @param {number} _step @param {number} progress */
  advance(run, _step, progress) {
    const others = this.state.clips.filter(([action]) => action !== run.action);
    this.state.clips = [...others, [run.action, progress]];
    const poses = this.#clip?.poses[this.node];
    if (!poses) return;
    const place = progress * (poses.length - 1);
    const blended = m.blend(poses[Math.floor(place)], poses[Math.ceil(place)], place % 1);
    follow(this.graph.pose(this.node), m.decompose(blended));
  }

  jump() {
    if (this.#clip?.poses[this.node]) this.graph.jump(this.node);
  }
}
runs(["Animate"], AnimateRunner);

/**
 * Remembers the whole way from the look that it found.
 * @template {keyof Kinds} Kind
 * @extends {Progressing<Kind>}
 */
class Restyling extends Progressing {
  /** @param {Partial<Look>} changed */
  restyle(changed) {
    this.state.looks[this.node] = { ...this.stage.look(this.node), ...changed };
    this.stage.announce(event("Restyled", this.program.nodes[this.node].name));
  }
}

/** @extends {Restyling<"Paint">} */
class PaintRunner extends Restyling {
  /** @param {Run<Vec3>} run */
  begin(run) {
    run.memory = v.subtract(this.term.color, this.stage.look(this.node).color);
  }

  /** @param {Run<Vec3>} run @param {number} step */
  advance(run, step) {
    const color = v.add(this.stage.look(this.node).color, v.scaled(run.memory, step));
    this.checkRange("colour", color);
    this.restyle({ color });
  }
}
runs(["Paint"], PaintRunner);

/** @extends {Restyling<"Change">} */
class ChangeRunner extends Restyling {
  /** @param {Run<number>} run */
  begin(run) {
    run.memory = this.term.amount - this.stage.look(this.node)[this.term.quality];
  }

  /** @param {Run<number>} run @param {number} step */
  advance(run, step) {
    const { quality } = this.term;
    const amount = this.stage.look(this.node)[quality] + run.memory * step;
    this.checkRange(quality, [amount]);
    this.restyle({ [quality]: amount });
  }
}
runs(["Change"], ChangeRunner);

/** @typedef {Run<{ before: Viewpoint, origin: Matrix | null }>} ViewRun */

/** Remembers the viewpoint before it, and where that looked from. @extends {Progressing<"View">} */
class ViewRunner extends Progressing {
  /** @param {ViewRun} run */
  begin(run) {
    run.memory = { before: this.state.viewpoint, origin: this.stage.view() };
  }

  /** @param {ViewRun} run @param {number} _step @param {number} progress */
  advance({ memory: { before, origin } }, _step, progress) {
    this.state.viewpoint = progress ? { node: this.node, origin, progress } : before;
  }
}
runs(["View"], ViewRunner);
