// Shows the picture of each `Video` at the run's time. Its sound is played as any other is.

import * as THREE from "three";
import { TICKS_PER_SECOND } from "../../../events.js";

/**
 * @import { RunView } from "../../../view.js"
 * @import { PbrMesh } from "./meshes.js"
 */

const DRIFT = 0.3; // seconds by which a playing film may be off before it is put right
const ONE_FRAME = 0.02;
const UV_NAMES = ["uv", "uv1", "uv2", "uv3"];

export class Film {
  #video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  #shownAt = Number.NaN;
  #heldAt = Number.NaN;
  #hasNewFrame = false;
  texture = Object.assign(new THREE.VideoTexture(this.#video), {
    colorSpace: THREE.SRGBColorSpace,
    flipY: false,
    generateMipmaps: true,
    minFilter: THREE.LinearMipmapLinearFilter,
    anisotropy: 4,
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
  });

  /** @param {SoundEntry} entry @param {Uint8Array<ArrayBuffer>} file */
  constructor(entry, file) {
    this.entry = entry;
    const video = this.#video;
    /** @type {Promise<boolean>} Whether this browser can show it. */
    this.opened = new Promise((settle) => {
      video.addEventListener("loadedmetadata", () => settle(video.videoWidth > 0));
      video.addEventListener("error", () => settle(false));
    });
    // The picture of a seek can come later than its end.
    const notice = () => {
      this.#hasNewFrame = true;
      video.requestVideoFrameCallback(notice);
    };
    video.requestVideoFrameCallback?.(notice);
    const src = URL.createObjectURL(new Blob([file]));
    Object.assign(video, { preload: "auto", loop: entry.loop, src });
  }

  get hasPicture() {
    return !Number.isNaN(this.#shownAt);
  }

  /** Returns whether its picture has changed. @param {RunView} view */
  follow(view) {
    const video = this.#video;
    if (!video.videoWidth || video.seeking) return false;
    const { phase, elapsed, backward, period } = view.progress(this.entry.action);
    const due = (this.entry.loop && period ? elapsed % period : elapsed) / TICKS_PER_SECOND;
    const time = Math.min(due, video.duration - ONE_FRAME);
    const runs = phase === "running" && !backward && time === due;
    // A browser that refuses to play it is left to seek.
    if (runs && video.paused) video.play().catch(() => {});
    else if (!runs) video.pause();
    const hasMoved = this.#hasNewFrame || video.currentTime !== this.#shownAt;
    const isNew = video.readyState >= video.HAVE_CURRENT_DATA && hasMoved;
    if (isNew) [this.#shownAt, this.texture.needsUpdate] = [video.currentTime, true];
    // A paused film is always sought: a busy browser drops frames, so its picture lags its time.
    const isOff = runs ? Math.abs(video.currentTime - time) > DRIFT : time !== this.#heldAt;
    if (isOff) video.currentTime = time;
    [this.#heldAt, this.#hasNewFrame] = [runs ? Number.NaN : time, this.#hasNewFrame && !isNew];
    return isNew;
  }
}

/** By the mesh's UV map. Without one, the film covers it as seen from its own top. @param {PbrMesh} mesh @param {THREE.Box3} box */
function mapped({ geometry, userData }, box) {
  const { position, [UV_NAMES[userData.filmUv ?? 0] ?? ""]: own } = geometry.attributes;
  const copy = geometry.clone().deleteAttribute("_lightmap");
  if (own) return copy.setAttribute("uv", own);
  const point = new THREE.Vector3();
  const uvs = Array.from({ length: position.count }, (_, vertex) => {
    const { x, z } = box.getParameter(point.fromBufferAttribute(position, vertex), point);
    return [x || 0, z || 0];
  });
  return copy.setAttribute("uv", new THREE.Float32BufferAttribute(uvs.flat(), 2));
}

/** Puts a double that only glows beside each mesh. @param {PbrMesh[]} meshes Of one object. @param {THREE.Texture} emissiveMap */
export function addScreens(meshes, emissiveMap) {
  const look = { color: 0, emissive: 0xffffff, specularIntensity: 0, side: THREE.DoubleSide };
  const material = new THREE.MeshPhysicalMaterial({ ...look, emissiveMap });
  const box = new THREE.Box3();
  for (const { geometry } of meshes) {
    geometry.computeBoundingBox();
    box.union(geometry.boundingBox ?? box);
  }
  return meshes.map((mesh) => {
    const screen = Object.assign(mesh.clone(false), { material, geometry: mapped(mesh, box) });
    screen.userData.isScreen = true;
    mesh.parent?.add(screen);
    return screen;
  });
}
