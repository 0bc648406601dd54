// Where the avatar is, and what it carries.

import { NO_NODE } from "../program.js";
import * as m from "./matrices.js";
import { newPose } from "./pose.js";
import * as v from "./vectors.js";

/** @import { Graph } from "./graph.js" */

const LONGEST_STRIDE = 0.5; // in a tick; anything longer is a jump that hits nothing on the way

/** @param {Graph} graph @param {Stand} given */
export function placeAvatar(graph, given) {
  const [{ state }, { avatar, avatarBody }, { eye }] = [graph, graph.program, given];
  const yaw = given.yaw ?? state.standing?.yaw ?? 0;
  const pitch = given.yaw === null ? (state.standing?.pitch ?? 0) : given.pitch;
  const isThere = state.shown[avatarBody];
  if (v.distance(graph.position(avatar), eye) > LONGEST_STRIDE || !isThere) graph.jump(avatar);
  const turn = v.turn(v.Z, yaw);
  if (state.parents[avatar] === NO_NODE) graph.setPose(avatar, newPose(eye, turn, v.ONE));
  else graph.impose(new Map([[avatar, m.compose(eye, turn)]]));
  if (!isThere) graph.setPresence(avatarBody, "shown");
  state.standing = { eye, yaw, pitch };
}

/** Of one who stands there: toward the node's back, or the way that a camera looks. @param {Graph} graph @param {number} node */
export function yawAt(graph, node) {
  const [x, y] = m.direct(graph.matrix(node), graph.nodes[node].isLens ? [0, 0, -1] : v.Y);
  return Math.atan2(-x, y) / v.DEGREE;
}

/** In the order of taking. One that another action has deleted or taken away does not count. @param {Graph} graph */
export function carriedThings({ state: { taken, parents, presence }, program }) {
  const nodes = taken.map(({ node }) => node);
  return nodes.filter((node) => parents[node] === program.avatar && presence[node] !== "spare");
}

/** Of all that is carried, only a chosen body is in view. @param {Graph} graph @param {number} chosen */
export function choose(graph, chosen) {
  const [{ state }, things] = [graph, carriedThings(graph)];
  state.chosen = things.includes(chosen) ? chosen : NO_NODE;
  for (const node of things) {
    const isHeld = node === chosen && graph.nodes[node].body?.mass !== undefined;
    const presence = isHeld ? "shown" : "hidden";
    if (presence !== state.presence[node]) graph.setPresence(node, presence);
  }
}
