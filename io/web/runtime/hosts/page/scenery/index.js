// What the page draws. The three.js scene has y up, and the engine z.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import * as m from "../../../space/matrices.js";

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Picture} picture
 * @param {(fraction: number) => void} onProgress
 */
export async function openScenery(canvas, picture, onProgress) {
  const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
  const { scene: model } = await new GLTFLoader().parseAsync(picture.glb.buffer, "");
  onProgress(1);
  const scene = new THREE.Scene().add(model, new THREE.HemisphereLight(0xffffff, 0x666666, 2));
  scene.background = new THREE.Color(0x9db8d9);
  const camera = new THREE.PerspectiveCamera();

  const numbers = new Map(picture.names.map((name, number) => [name || number, number]));
  /** @type {Map<THREE.Object3D, number>} */
  const nodes = new Map();
  model.traverse((object) => {
    const node = numbers.get(object.userData.worldcue);
    if (node !== undefined) nodes.set(object, node);
  });
  const objects = new Map([...nodes].map(([object, node]) => [node, object]));
  // The engine keeps the hierarchy, and gives world matrices.
  for (const object of nodes.keys()) {
    scene.add(object);
    object.matrixAutoUpdate = false;
  }

  /** @type {(object: THREE.Object3D | null) => number | undefined} */
  const nodeOf = (object) => (object ? (nodes.get(object) ?? nodeOf(object.parent)) : undefined);

  return {
    renderer,
    scene,
    /** The page places it and sets its field of view. */
    camera,
    objectOf: (/** @type {number} */ node) => objects.get(node),
    nodeOf,

    /** @param {import("../../../view.js").RunView} view */
    show(view) {
      for (const [object, number] of nodes) {
        const node = view.program.nodes[number];
        const stretch = m.compose([0, 0, 0], undefined, view.stretch[number]);
        const own = node.isLens ? m.IDENTITY : m.Y_TO_Z;
        const rows = m.product(m.Z_TO_Y, view.world[number], stretch, own);
        object.matrix.fromArray([...rows, 0, 0, 0, 1]).transpose();
        object.matrixWorldNeedsUpdate = true;
        object.visible = view.shown[number];
      }
    },

    /** @param {number} width @param {number} height @param {number} pixelRatio */
    resize(width, height, pixelRatio) {
      renderer.setDrawingBufferSize(width, height, pixelRatio);
      camera.aspect = width / height;
      camera.updateProjectionMatrix();
    },

    render: () => renderer.render(scene, camera),
  };
}

/** @typedef {Awaited<ReturnType<typeof openScenery>>} Scenery */
