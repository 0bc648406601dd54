// Keeps the X3D scene like the engine's run: poses, parents, looks and lights.

import { NO_NODE } from "../../program.js";
import * as m from "../../space/matrices.js";
import * as v from "../../space/vectors.js";
import { clamp, setTransform, toSrgb } from "./fields.js";

/** @import { RunView } from "../../view.js" */

/** @type {Quality[]} */
const QUALITIES = ["glow", "opacity", "roughness", "metallic"];

export class Mirror {
  #version = -1;
  /** @type {Map<number, number[]>} The children that each X3D node has now. */
  #children = new Map();
  /** @type {Record<number, Look>} As each X3D node has it now. */ #looks;

  /** @param {Program} program @param {Staging} staging @param {Host} host */
  constructor(program, { showings }, host) {
    this.program = program;
    this.showings = showings;
    this.host = host;
    this.#looks = { ...program.looks };
    for (const [node, parent] of program.parents.slice(0, showings.length).entries()) {
      if (!this.#children.has(parent)) this.#children.set(parent, []);
      this.#children.get(parent)?.push(node);
    }
  }

  /** @param {RunView} view */
  update(view) {
    const [since, { version, posedAt, movedAt, reshapedAt }] = [this.#version, view];
    const nodes = [...this.showings.keys()];
    // A change of parent counts as one of shape.
    if (nodes.some((node) => reshapedAt[node] > since)) {
      for (const node of [NO_NODE, ...nodes]) this.#regroup(view, node);
    }
    for (const node of nodes) {
      if (Math.max(posedAt[node], movedAt[node], reshapedAt[node]) > since) this.#place(view, node);
      const look = view.looks[node] ?? this.program.looks[node];
      if (look !== this.#looks[node]) this.#restyle(node, look);
    }
    this.#version = version;
  }

  /** A holder has the node's own shape and sensors first, and then its children. @param {RunView} view @param {number} node */
  #regroup(view, node) {
    const { find, types } = this.host;
    const before = this.#children.get(node) ?? [];
    const now = view.children(node).filter((child) => this.showings[child]);
    if (now.join() === before.join()) return;
    const holder = find(node === NO_NODE ? "World" : this.showings[node].holder);
    const own = Array.from(holder.children).slice(0, holder.children.length - before.length);
    holder.children = new types.MFNode(...own, ...now.map((i) => find(this.showings[i].transform)));
    this.#children.set(node, now);
  }

  /** @param {RunView} view @param {number} node */
  #place(view, node) {
    const [{ find, types }, { nodes }, showing] = [this.host, this.program, this.showings[node]];
    const outer = nodes[view.parents[node]]?.isLens ? m.IDENTITY : m.Z_TO_Y;
    const matrix = m.product(outer, view.local[node], nodes[node].isLens ? m.IDENTITY : m.Y_TO_Z);
    setTransform(types, find(showing.transform), matrix);
    if (showing.switch) find(showing.switch).whichChoice = view.present[node] ? 0 : -1;
    const [x, y, z] = view.stretch[node];
    if (showing.stretch) find(showing.stretch).scale = new types.SFVec3f(x, z, y);
    if (!showing.light) return;
    find(showing.light).on = view.shown[node];
    if (!isSun(nodes[node])) return;
    // A sun stands at the root, or it would light only its siblings.
    const direction = m.direct(m.Z_TO_Y, v.unit(m.direct(view.world[node], [0, 0, -1])));
    find(showing.light).direction = new types.SFVec3f(...direction);
  }

  /** The same sums as in io/web/x3d/appearance.py. @param {number} node @param {Look} look */
  #restyle(node, look) {
    const { find, types } = this.host;
    const [showing, start] = [this.showings[node], this.program.looks[node]];
    this.#looks[node] = look;
    // What no action has changed stays as each material has it.
    const qualities = QUALITIES.filter(
      (quality) => Math.abs(look[quality] - start[quality]) > 1e-9,
    );
    const changed = Object.fromEntries(qualities.map((quality) => [quality, look[quality]]));
    for (const own of showing.materials) {
      const color = v.distance(look.color, start.color) > 1e-9 ? look.color : own.color;
      const { opacity, roughness, metallic } = { ...own, ...changed };
      const strength = changed.glow ?? own.glow;
      const glow =
        "glow" in changed || color !== own.color ? v.scaled(color, strength) : own.emission;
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
    const [light, power] = [find(showing.light), Math.max(look.power, 1e-9)];
    light.color = new types.SFColor(...toSrgb(look.color));
    if (isSun(this.program.nodes[node])) light.intensity = clamp(Math.sqrt(power / Math.PI));
    else light.attenuation = new types.SFVec3f(0, (2 * Math.PI) / Math.sqrt(power), 0);
  }
}

/** @param {NodeData} node */
const isSun = ({ shape }) => shape?.figure === "Light" && shape.kind === "sun";
