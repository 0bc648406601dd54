// The runs of actions that change how things look, and what the view is.

import { event, ticks } from "../events.js";
import * as m from "../space/matrices.js";
import { follow } from "../space/pose.js";
import * as v from "../space/vectors.js";
import { Progressing, Runner, runs } from "./runs.js";

/**
 * @import { Outfit, Run, Viewpoint } from "../state.js"
 * @typedef {Run<{ from: Matrix, written: Matrix } | null>} AnimateRun
 */

/**
 * Moves the node by the Action's sampled poses, where Play has Blender do that. Whoever shows the run
 * applies the rest: bones, shape keys and materials.
 * @extends {Progressing<"Animate">}
 */
class AnimateRunner extends Progressing {
  /** @type {ResourceData | undefined} */ #clip = this.program.resources[this.term.clip];

  period() {
    const { limit, speed } = this.term;
    return ticks((limit ?? this.#clip?.seconds ?? 0) / (speed > 0 ? speed : 1)); // a formula's may be 0
  }

  /** @param {AnimateRun} run @param {number} _step @param {number} progress */
  advance(run, _step, progress) {
    const others = this.state.clips.filter(([action]) => action !== run.action);
    this.state.clips = [...others, [run.action, progress]];
    const poses = this.#clip?.poses[this.node];
    if (!poses) return;
    const place = progress * (poses.length - 1);
    const own = m.blend(poses[Math.floor(place)], poses[Math.ceil(place)], place % 1);
    const [pose, fade] = [this.graph.pose(this.node), ticks(this.term.blend)];
    if (run.elapsed >= fade || run.elapsed === run.duration) {
      follow(pose, m.decompose(own));
      return;
    }
    // It fades in from what another Action gives, or else from where the last one left the node.
    const current = () => m.compose(pose.followed, pose.anchor, pose.followedScale);
    const isUntouched = `${current()}` === `${run.memory?.written}`;
    const from = run.memory && isUntouched ? run.memory.from : current();
    follow(pose, m.decompose(m.blend(from, own, run.elapsed / fade)));
    run.memory = { from, written: current() };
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

/** Remembers what each node wore. @extends {Runner<"Dress">} */
class DressRunner extends Runner {
  /** @param {Run<[number, Outfit][]>} run */
  seek(run) {
    const [{ outfits }, { material, replaced }] = [this.state, this.term];
    run.memory = this.graph.subtree(this.node).map((node) => [node, outfits[node] ?? []]);
    for (const [node, outfit] of run.memory) {
      const kept = new Map(replaced ? outfit : []);
      for (const [own, worn] of kept) if (worn === replaced) kept.set(own, material);
      outfits[node] = [...kept.set(replaced, material)];
    }
    this.#announce();
  }

  /** @param {Run<[number, Outfit][]>} run */
  undo(run) {
    for (const [node, outfit] of run.memory) this.state.outfits[node] = outfit;
    this.#announce();
  }

  #announce() {
    this.stage.announce(event("Restyled", this.program.nodes[this.node].name));
  }
}
runs(["Dress"], DressRunner);

/** @typedef {Run<{ before: Viewpoint, origin: Matrix | null }>} ViewRun */

/** Remembers the viewpoint before it, and where that looked from. @extends {Progressing<"View">} */
class ViewRunner extends Progressing {
  /** @param {ViewRun} run */
  begin(run) {
    run.memory = { before: this.state.viewpoint, origin: this.stage.view() };
  }

  /** @param {ViewRun} run @param {number} _step @param {number} progress */
  advance({ action, memory: { before, origin } }, _step, progress) {
    this.state.viewpoint = progress ? { node: this.node, origin, progress, action } : before;
  }
}
runs(["View"], ViewRunner);
