// A visit in VR. The visitor's room is laid into the world so that their head is over the avatar.

import { Group, Quaternion, Vector3 } from "three";
import { TICKS_PER_SECOND } from "../../../events.js";
import { EYE_HEIGHT } from "../../../physics/walking.js";
import { WALK } from "../../../sensing/walker.js";
import * as m from "../../../space/matrices.js";
import * as v from "../../../space/vectors.js";
import { fromScene, toScene } from "../axes.js";
import { anglesOf, Walk } from "../controls/walk.js";
import { element, onPress } from "../elements.js";
import { Caption } from "./caption.js";
import { Hand } from "./hand.js";
import { HeadsetMenu } from "./menu.js";

/** @import { Page } from "../page.js" */

const ABOVE_GROUND = 0.02; // as at a Start
const SNAP_TURN = 30 * v.DEGREE;
const WALK_A_TICK = WALK / TICKS_PER_SECOND;

export class Headset {
  #room = new Group();
  #caption = new Caption();
  /** @type {Hand[]} */ #hands = [];
  /** @type {Vector3 | undefined} The spot of the room's floor that the avatar is on. */ #spot;
  #head = new Vector3(); // over the room's floor
  #facing = new Quaternion(); // of the head, in the room
  /** @type {unknown} What the room was last turned to face with. */ #viewpoint;
  #menu;
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#menu = new HeadsetMenu(page.visit);
    const button = element("vr");
    onPress(button, () =>
      this.#enter().catch((error) => page.hud.warn(`VR could not be started. (${error.message})`)),
    );
    const offer = (/** @type {boolean} */ isSupported) => {
      button.hidden = !isSupported;
    };
    navigator.xr?.isSessionSupported("immersive-vr").then(offer, () => offer(false));
  }

  get isOn() {
    return this.#page.scenery.renderer.xr.isPresenting;
  }

  /** For one tick: the heading that takes the avatar after a visitor who moves in their room. */
  heading() {
    if (!this.isOn || !this.#spot || !(this.#page.visit.way instanceof Walk)) return [0, 0];
    const stride = this.#head.clone().sub(this.#spot).clampLength(0, WALK_A_TICK);
    this.#spot.add(stride);
    const { yaw } = anglesOf(this.#gaze());
    const inWorld = fromScene(stride.applyQuaternion(this.#room.quaternion));
    return v.scaled(v.rotate(v.turn(v.Z, -yaw), inWorld), 1 / WALK_A_TICK);
  }

  draw() {
    const { scenery, picker, visit, data } = this.#page;
    for (const hand of this.#hands) {
      const [rightward, downward] = hand.flicks();
      this.#room.rotation.y -= SNAP_TURN * rightward;
      if (downward) this.#menu.move(downward);
      for (const { button, isDown } of hand.buttonChanges()) {
        if (button < visit.keys.length) visit[isDown ? "press" : "release"](visit.keys[button]);
      }
    }
    this.#placeRoom();
    if (visit.steers && visit.way instanceof Walk) visit.way.lookAlong(this.#gaze());
    for (const hand of this.#hands) hand.aim(picker, data.entrance.needsFloor);
    this.#caption.write(this.#menu.text());
    scenery.render();
  }

  async #enter() {
    const { renderer, scene, camera } = this.#page.scenery;
    const options = { requiredFeatures: ["local-floor"] };
    const session = await navigator.xr?.requestSession("immersive-vr", options);
    if (!session) return;
    if (!this.#hands.length) this.#hands = [0, 1].map((number) => this.#newHand(number));
    const added = [this.#room, ...this.#hands.map((hand) => hand.marker)];
    renderer.xr.enabled = true;
    await renderer.xr.setSession(session);
    scene.add(...added);
    this.#room.add(camera.add(this.#caption.object));
    this.#spot = this.#viewpoint = undefined;
    this.#page.aimWith(() => this.#hands.find((hand) => hand.thing !== undefined)?.thing);
    session.addEventListener("end", () => {
      for (const object of [...added, camera, this.#caption.object]) object.removeFromParent();
      this.#page.aimWith(() => undefined);
      this.#page.display.invalidate();
    });
  }

  /** @param {number} number */
  #newHand(number) {
    const hand = new Hand(this.#page.scenery.renderer.xr.getController(number));
    this.#room.add(hand.controller);
    const { visit, speakers, picker, dragging, data } = this.#page;
    let hasGrabbed = false;
    hand.controller.addEventListener("squeeze", () => this.#menu.take());
    hand.controller.addEventListener("selectstart", () => {
      hasGrabbed = dragging.begin(picker.hitAlong(hand.ray()), () => hand.ray());
    });
    hand.controller.addEventListener("selectend", () => {
      if (hasGrabbed) dragging.end();
      hasGrabbed = false;
    });
    hand.controller.addEventListener("select", () => {
      speakers.allow();
      hand.aim(picker, data.entrance.needsFloor);
      if (!hand.ground) visit.touch(hand.thing);
      else if (visit.steers && !hasGrabbed) {
        visit.way.teleport(v.add(fromScene(hand.ground), [0, 0, EYE_HEIGHT + ABOVE_GROUND]));
        this.#spot = undefined;
      }
    });
    return hand;
  }

  /** It stays level, and turns only at a cut: a view that turns by itself makes people sick. */
  #placeRoom() {
    const { scenery, visit } = this.#page;
    const [room, eye, { xr }] = [this.#room, visit.eye(), scenery.renderer];
    const space = xr.getReferenceSpace();
    const pose = space && xr.getFrame()?.getViewerPose(space);
    if (!pose) return; // the headset has lost its bearings
    this.#head.copy(pose.transform.position).setY(0);
    this.#facing.copy(pose.transform.orientation);
    this.#spot ??= this.#head.clone();
    const viewpoint = visit.steers ? visit.way : visit.view.viewpoint.node;
    if (viewpoint !== this.#viewpoint) {
      const [x, y] = m.column(eye, 0);
      room.rotation.y += Math.atan2(y, x) - anglesOf(this.#gaze()).yaw * v.DEGREE;
      this.#viewpoint = viewpoint;
    }
    const feet = toScene(v.subtract(m.origin(eye), [0, 0, EYE_HEIGHT]));
    room.position.copy(feet.sub(this.#spot.clone().applyQuaternion(room.quaternion)));
    room.updateMatrixWorld();
  }

  /** The way that the head faces in the world, with z up. */
  #gaze() {
    const ahead = new Vector3(0, 0, -1).applyQuaternion(this.#facing);
    return fromScene(ahead.applyQuaternion(this.#room.quaternion));
  }
}
