// Turns input into events, and puts the avatar where the visitor is.

import { event } from "../events.js";
import * as m from "../space/matrices.js";
import { Pose } from "../space/pose.js";
import * as v from "../space/vectors.js";

/**
 * @import { Stage } from "../stage.js"
 * @import { Node } from "../space/graph.js"
 */

const LONGEST_STRIDE = 0.5; // in a tick; anything longer is a jump that hits nothing on the way

export class Visitor {
  /** @type {Map<string, Node>} Touch sensors. */ sensors = new Map();
  /** @type {(Stand & { yaw: number }) | undefined} */ standing;
  #pointed = "";

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.keyRoutes = new Map(stage.world.keyRoutes);
  }

  /** @param {Input} deed */
  do(deed) {
    const { raise } = this.stage;
    if (deed.kind === "Stand") {
      this.stand(deed);
    } else if (deed.kind === "Press") {
      const name = deed.key.toUpperCase(); // the trace keeps the input's own spelling
      raise({ ...event("Key", this.keyRoutes.get(name) ?? name), name });
    } else if (deed.kind === "Click") {
      if (this.sensors.get(deed.sensor)?.shown) raise(event("Touch", deed.sensor));
    } else if (deed.sensor !== this.#pointed) {
      if (this.#pointed) raise(event("Unhover", this.#pointed));
      this.#pointed = this.sensors.get(deed.sensor)?.shown ? deed.sensor : "";
      if (this.#pointed) raise(event("Hover", this.#pointed));
    }
  }

  /** @param {Stand} stand */
  stand(stand) {
    const { graph, hasAvatar } = this.stage;
    const { avatar } = graph;
    const { eye } = stand;
    const { yaw, pitch } = stand.yaw === null ? (this.standing ?? { yaw: 0, pitch: 0 }) : stand;
    if (v.distance(graph.position(avatar), eye) > LONGEST_STRIDE || !hasAvatar) graph.jump(avatar);
    const pose = { position: eye, rotation: v.turn(v.Z, yaw ?? 0), scale: v.ONE };
    if (avatar.parent === graph.root) graph.setPose(avatar, new Pose(pose));
    else graph.impose(new Map([[avatar, m.matrixOf(pose)]]));
    if (!hasAvatar) graph.setPresence(graph.avatarBody, "shown");
    this.stage.pitch = pitch;
    this.standing = { eye, yaw: yaw ?? 0, pitch };
  }
}
