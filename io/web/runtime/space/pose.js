// Makes and changes poses.

import * as m from "./matrices.js";
import * as v from "./vectors.js";

/** @import { Pose, Turn } from "../state.js" */

const REMEMBERED_TURNS = 2000;
export const NO_RUN = -1;

/** @type {(position: Vec3, rotation: Quat, scale: Vec3, base?: Matrix) => Pose} */
export const newPose = (position, rotation, scale, base) => ({
  ...{ position, rotation, scale, base },
  ...{ followed: position, followedScale: scale, anchor: rotation },
  ...{ outer: v.NO_TURN, inner: v.NO_TURN, log: [], beforeLog: [v.NO_TURN, v.NO_TURN] },
});

/** The pose `base · matrix`. @param {Matrix} matrix @param {Matrix} [base] */
export function poseOf(matrix, base) {
  const { position, rotation, scale } = m.decompose(matrix);
  if (!m.isSheared(matrix)) return newPose(position, rotation, scale, base);
  const shear = m.product(matrix, m.invert(m.compose(position, rotation, scale)));
  return newPose(position, rotation, scale, m.product(base ?? m.IDENTITY, shear));
}

/** Its matrix, without its `base`. @param {Pose} pose */
export const basisOf = (pose) => m.matrixOf(pose);

/** From the origin to a point of the node's own, in the parent's axes. @type {(pose: Pose, point: Vec3) => Vec3} */
export const offsetOf = (pose, point) => v.rotate(pose.rotation, v.times(point, pose.scale));

/** @param {Pose} pose @param {Turn} made */
export function turn(pose, made) {
  const last = pose.log.at(-1);
  if (last?.run === made.run && made.run !== NO_RUN) {
    last.degrees += made.degrees;
  } else {
    if (pose.log.length >= REMEMBERED_TURNS) {
      pose.log = [];
      pose.beforeLog = [pose.outer, pose.inner];
    }
    pose.log.push(made);
  }
  apply(pose, made);
  combine(pose);
}

/** Undoes what the log still has of a run, and says how many degrees that was. @param {Pose} pose @param {number} run */
export function forgetTurns(pose, run) {
  const own = pose.log.filter((entry) => entry.run === run);
  pose.log = pose.log.filter((entry) => entry.run !== run);
  [pose.outer, pose.inner] = pose.beforeLog;
  for (const entry of pose.log) apply(pose, entry);
  combine(pose);
  return own.reduce((sum, entry) => sum + entry.degrees, 0);
}

/** Sets the pose that actions add to. @param {Pose} pose @param {Rigid & { scale?: Vec3 }} wanted */
export function follow(pose, { position, rotation, scale }) {
  pose.position = v.add(pose.position, v.subtract(position, pose.followed));
  [pose.followed, pose.anchor] = [position, rotation];
  combine(pose);
  if (!scale) return;
  const before = pose.followedScale;
  pose.scale = scale.map((part, i) => part * (before[i] ? pose.scale[i] / before[i] : 1));
  pose.followedScale = scale;
}

/** @param {Pose} pose @param {Turn} turn */
function apply(pose, { axis, degrees, local }) {
  if (local) pose.inner = v.multiply(pose.inner, v.turn(axis, degrees));
  else pose.outer = v.multiply(v.turn(axis, degrees), pose.outer);
}

/** @param {Pose} pose */
function combine(pose) {
  pose.rotation = v.multiply(v.multiply(pose.outer, pose.anchor), pose.inner);
}
