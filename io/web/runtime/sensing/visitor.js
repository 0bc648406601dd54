// Turns input into events, and puts the avatar where the visitor is.

import { event } from "../events.js";
import { NO_NODE } from "../program.js";
import * as m from "../space/matrices.js";
import { newPose } from "../space/pose.js";
import * as v from "../space/vectors.js";

/** @import { Stage } from "../stage.js" */

const LONGEST_STRIDE = 0.5; // in a tick; anything longer is a jump that hits nothing on the way

/** @param {Stage} stage @param {Input} deed */
export function takeInput(stage, deed) {
  const { state } = stage;
  if (deed.kind === "Stand") {
    stand(stage, deed);
  } else if (deed.kind === "Press") {
    stage.raiseEvent(event("Key", deed.key.toUpperCase()));
  } else if (deed.kind === "Click") {
    if (isTouchable(stage, deed.sensor)) stage.raiseEvent(event("Touch", deed.sensor));
  } else if (deed.sensor !== state.pointed) {
    if (state.pointed) stage.raiseEvent(event("Unhover", state.pointed));
    state.pointed = isTouchable(stage, deed.sensor) ? deed.sensor : "";
    if (state.pointed) stage.raiseEvent(event("Hover", state.pointed));
  }
}

/** @param {Stage} stage @param {string} sensor */
function isTouchable({ program, state }, sensor) {
  const node = program.touchSensors.get(sensor);
  return node !== undefined && state.shown[node];
}

/** @param {Stage} stage @param {Stand} given */
function stand({ graph, state, program, hasAvatar }, given) {
  const [{ avatar }, { eye }] = [program, given];
  const yaw = given.yaw ?? state.standing?.yaw ?? 0;
  const pitch = given.yaw === null ? (state.standing?.pitch ?? 0) : given.pitch;
  if (v.distance(graph.position(avatar), eye) > LONGEST_STRIDE || !hasAvatar) graph.jump(avatar);
  const turn = v.turn(v.Z, yaw);
  if (state.parents[avatar] === NO_NODE) graph.setPose(avatar, newPose(eye, turn, v.ONE));
  else graph.impose(new Map([[avatar, m.compose(eye, turn)]]));
  if (!hasAvatar) graph.setPresence(program.avatarBody, "shown");
  state.standing = { eye, yaw, pitch };
}
