// Keeps the X3D scene like the engine's stage: poses, parents, looks and lights.

import * as m from "../../space/matrices.js";
import * as v from "../../space/vectors.js";
import { clamp, setTransform, toSrgb } from "./fields.js";

/**
 * @import { Node } from "../../space/graph.js"
 * @import { Stage } from "../../stage.js"
 */

export class Mirror {
  #version = -1;
  /** @type {Map<number, number[]>} The children that each X3D node has now. */ #children =
    new Map();
  /** @type {Set<number>} */ #restyled = new Set();
  #structure = -1;

  /** @param {World} world @param {Staging} staging @param {Host} host */
  constructor(world, { showings }, host) {
    this.showings = showings;
    this.host = host;
    for (const [number, parent] of [...world.nodes.map((node) => node.parent), -1].entries()) {
      if (!this.#children.has(parent)) this.#children.set(parent, []);
      this.#children.get(parent)?.push(number);
    }
  }

  /** Makes the next update bring over everything, for a new run. @param {Stage} stage */
  begin(stage) {
    [this.#version, this.#structure] = [-1, -1];
    for (const number of this.#restyled) stage.restyled.add(stage.graph.nodes[number]);
  }

  /** @param {Stage} stage */
  update(stage) {
    const { graph } = stage;
    graph.refresh();
    const nodes = graph.nodes.slice(0, this.showings.length);
    if (this.#structure !== graph.structure) {
      for (const node of [graph.root, ...nodes]) this.#regroup(node);
    }
    for (const node of nodes) {
      if (Math.max(node.movedAt, node.reshapedAt) > this.#version) this.#place(node);
    }
    for (const node of stage.restyled) this.#restyle(node, stage.look(node));
    stage.restyled.clear();
    [this.#version, this.#structure] = [graph.version, graph.structure];
  }

  /** A holder has the node's own shape and sensors first, and then its children. @param {Node} node */
  #regroup({ number, children }) {
    const { find, types } = this.host;
    const before = this.#children.get(number) ?? [];
    const now = children.map((child) => child.number).filter((child) => this.showings[child]);
    if (now.join() === before.join()) return;
    const holder = find(number < 0 ? "World" : this.showings[number].holder);
    const own = Array.from(holder.children).slice(0, holder.children.length - before.length);
    holder.children = new types.MFNode(...own, ...now.map((i) => find(this.showings[i].transform)));
    this.#children.set(number, now);
  }

  /** @param {Node} node */
  #place(node) {
    const { find, types } = this.host;
    const showing = this.showings[node.number];
    const outer = node.parent.isLens ? m.IDENTITY : m.Z_TO_Y;
    const matrix = m.product(outer, node.local, node.isLens ? m.IDENTITY : m.Y_TO_Z);
    setTransform(types, find(showing.transform), matrix);
    if (showing.switch) find(showing.switch).whichChoice = node.presence === "shown" ? 0 : -1;
    const [x, y, z] = node.stretch;
    if (showing.stretch) find(showing.stretch).scale = new types.SFVec3f(x, z, y);
    if (!showing.light) return;
    find(showing.light).on = node.shown;
    if (node.shape?.type !== "sun") return;
    // A sun stands at the root, or it would light only its siblings.
    const direction = m.direct(m.Z_TO_Y, v.unit(m.direct(node.world, [0, 0, -1])));
    find(showing.light).direction = new types.SFVec3f(...direction);
  }

  /** The same sums as in io/web/appearance.py. @param {Node} node @param {Look} look */
  #restyle(node, look) {
    const { find, types } = this.host;
    const [showing, start] = [this.showings[node.number], node.declared.look];
    if (!showing || !start) return;
    this.#restyled.add(node.number);
    // What no action has changed stays as each material has it.
    const changed = Object.fromEntries(
      Object.entries(look.qualities).filter(
        ([key, now]) => Math.abs(now - start.qualities[key]) > 1e-9,
      ),
    );
    for (const own of showing.materials) {
      const color = v.distance(look.color, start.color) > 1e-9 ? look.color : own.color;
      const { opacity, roughness, metallic } = { ...own.qualities, ...changed };
      const strength = changed.glow ?? own.qualities.glow;
      const glow = "glow" in changed || color !== own.color ? v.scaled(color, strength) : own.glow;
      const shine = v.scaled(
        v.mix([0.04, 0.04, 0.04], color, clamp(metallic)),
        1 - clamp(roughness),
      );
      Object.assign(find(own.name), {
        diffuseColor: new types.SFColor(...toSrgb(color)),
        emissiveColor: new types.SFColor(...toSrgb(v.scaled(glow, 1 / Math.max(...glow, 1)))),
        specularColor: new types.SFColor(...toSrgb(shine)),
        shininess: (1 - clamp(roughness)) ** 2,
        transparency: 1 - clamp(opacity),
      });
    }
    if (!showing.light) return;
    const [light, power] = [find(showing.light), Math.max(look.qualities.power, 1e-9)];
    light.color = new types.SFColor(...toSrgb(look.color));
    if (node.shape?.type === "sun") light.intensity = clamp(Math.sqrt(power / Math.PI));
    else light.attenuation = new types.SFVec3f(0, (2 * Math.PI) / Math.sqrt(power), 0);
  }
}
