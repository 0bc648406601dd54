// What the page draws. The three.js scene has y up, and the engine z.

import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { AnimationPlayer, loadClips, takeAnimations } from "./animation.js";
import { Antialiasing } from "./antialiasing.js";
import { InstanceBatches } from "./batches.js";
import { addCopies } from "./copies.js";
import { FramedCamera } from "./framing.js";
import { Highlight } from "./highlight.js";
import { Lighting } from "./lighting.js";
import { LookWriter, readyMaterials } from "./materials.js";
import { PoseWriter } from "./poses.js";
import { SwapWriter } from "./swaps.js";

/**
 * @import { RunView } from "../../../view.js"
 * @import { Film } from "./films.js"
 * @import { PbrMesh } from "./meshes.js"
 */

const FLOAT_TARGETS = ["EXT_color_buffer_float", "EXT_color_buffer_half_float"];

/** @template T @param {THREE.Object3D} root @param {string} flag @returns {T[]} */
const allWith = (root, flag) => /** @type {T[]} */ (root.getObjectsByProperty(flag, true));

/** Skinned meshes come at the root, each with the node that it belongs to. @param {THREE.Object3D} model */
function adoptSkins(model) {
  const skins = model.children.filter((child) => child.userData.parent);
  const owners = new Map();
  model.traverse((object) => owners.set(object.userData.pointer, object));
  for (const skin of skins) owners.get(skin.userData.parent).add(skin);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Program} program
 * @param {Picture} picture
 * @param {Film[]} films
 * @param {(fraction: number) => void} onProgress
 */
export async function openScenery(canvas, program, picture, films, onProgress) {
  // A headset's picture is multisampled only if the canvas is, which has no use for it itself.
  const antialias = await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false);
  const renderer = new THREE.WebGLRenderer({ canvas, antialias });
  const holdsLight = FLOAT_TARGETS.some((name) => renderer.extensions.has(name));
  renderer.outputColorSpace = THREE.LinearSRGBColorSpace; // the view transform has done the rest
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register(takeAnimations);
  const { scene: model, parser } = await loader.parseAsync(picture.glb.buffer, "");
  const clips = await loadClips(parser);
  onProgress(0.6);
  const scene = new THREE.Scene().add(model);
  scene.matrixAutoUpdate = false; // or all that is in it would be placed anew for each frame
  adoptSkins(model);
  addCopies(model, program);
  scene.updateMatrixWorld();
  /** @type {PbrMesh[]} */
  const meshes = allWith(model, "isMesh");
  /** @type {THREE.Light[]} */
  const lights = allWith(model, "isLight");
  readyMaterials(meshes);
  for (const mesh of /** @type {THREE.SkinnedMesh[]} */ (allWith(model, "isSkinnedMesh"))) {
    mesh.computeBoundingSphere();
    if (mesh.boundingSphere) mesh.boundingSphere.radius *= 3; // for its other poses
    mesh.frustumCulled = false;
  }
  const [poses, lens] = [new PoseWriter(model, scene, picture), new FramedCamera()];
  const lightHolders = new Set(lights.map((one) => poses.objects.get(poses.nodeOf(one) ?? -1)));
  const swaps = new SwapWriter(poses.objects, films, meshes);
  const highlight = new Highlight(program.theme.accent);
  const lighting = new Lighting(renderer, scene, meshes, picture);
  await lighting.load(lights);
  const antialiasing = new Antialiasing(renderer, { ...lighting.uniforms, ...highlight.uniforms });
  onProgress(1);
  /** @type {{ looks: LookWriter, animation: AnimationPlayer, batches: InstanceBatches } | undefined} */
  let parts;

  /** Only the run knows what may be restyled. @param {RunView} view */
  function begin(view) {
    const looks = new LookWriter(view, poses.objects);
    const animation = new AnimationPlayer(clips, scene, meshes, program);
    for (const { material } of meshes) lighting.adopt(material);
    return { looks, animation, batches: new InstanceBatches(scene, meshes) };
  }

  /** @param {boolean} isLinear */
  function draw(isLinear) {
    renderer.render(scene, lens.camera);
    highlight.draw(renderer, scene, lens.camera, isLinear);
  }

  return {
    renderer,
    scene,
    /** The page places it, after `frame`. */
    get camera() {
      return lens.camera;
    },
    objectOf: (/** @type {number} */ node) => poses.objects.get(node),
    nodeOf: (/** @type {THREE.Object3D | null} */ object) => poses.nodeOf(object),
    aimed: poses.aimed.bind(poses),

    /** Returns whether there is anything new to draw. @param {RunView} view @param {number} [lit] The node to highlight. */
    show(view, lit) {
      parts ??= begin(view);
      const { moved, cameOrWent } = poses.show(view);
      const animated = [...parts.animation.show(view)];
      const restyles = animated.some((one) => "isMaterial" in one || "isLight" in one);
      const { changed, isRedressed, hasNewFrame } = swaps.show(view);
      const isRestyled = parts.looks.show(view, restyles) || restyles || isRedressed;
      const posed = animated.filter((one) => one instanceof THREE.Object3D);
      const objects = [...moved, ...posed, ...changed];
      for (const object of [...posed, ...changed]) object.updateWorldMatrix(true, false);
      /** @type {THREE.Object3D[]} */
      const stirred = [];
      for (const object of objects) {
        object.updateMatrixWorld(true);
        object.traverse((part) => stirred.push(part));
      }
      const touched = new Set(/** @type {PbrMesh[]} */ (stirred.filter((one) => "isMesh" in one)));
      if (stirred.some((one) => "isBone" in one)) {
        for (const mesh of meshes) if ("isSkinnedMesh" in mesh) touched.add(mesh);
      }
      for (const mesh of touched) parts.batches.update(mesh);
      lighting.markStale(touched);
      if (isRestyled || cameOrWent || moved.some((object) => lightHolders.has(object))) {
        lighting.relight();
      }
      const below = lit === undefined ? [] : view.subtree(lit);
      const holders = below.flatMap((node) => poses.objects.get(node) ?? []);
      const isRelit = highlight.choose(holders.flatMap((holder) => allWith(holder, "isMesh")));
      return objects.length > 0 || isRestyled || hasNewFrame || isRelit || lighting.isBehind;
    },

    /**
     * @param {number | undefined} node The camera that is looked through.
     * @param {number} angle Unless that is one of Blender's: degrees from top to bottom.
     * @param {number} zoom For an orthographic camera, to which nothing comes nearer.
     */
    frame(node, angle, zoom = 1) {
      lens.frame(picture.settings.lenses?.[node ?? -1], angle, zoom);
    },

    /** @param {number} width @param {number} height @param {number} pixelRatio */
    resize(width, height, pixelRatio) {
      renderer.setDrawingBufferSize(width, height, pixelRatio);
      lens.aspect = width / height;
    },

    render() {
      scene.updateMatrixWorld();
      scene.matrixWorldAutoUpdate = false; // through the many pictures that lighting takes
      lighting.prepare(lens.camera);
      if (holdsLight && !renderer.xr.isPresenting) {
        antialiasing.add(0, lens.camera, () => draw(true));
        antialiasing.present();
      } else draw(false);
      scene.matrixWorldAutoUpdate = true;
    },

    /** Whether `refine` may be called now. */
    get canRefine() {
      return holdsLight && !antialiasing.isBusy;
    },

    /**
     * Adds passes to the last picture, in which nothing has changed.
     * @param {number} first @param {number} last @param {boolean} shows
     */
    refine(first, last, shows) {
      for (let pass = first; pass <= last; pass++) {
        antialiasing.add(pass, lens.camera, () => draw(true));
      }
      if (shows) antialiasing.present();
      antialiasing.send();
    },
  };
}

/** @typedef {Awaited<ReturnType<typeof openScenery>>} Scenery */
