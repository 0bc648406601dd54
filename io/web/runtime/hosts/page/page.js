// Plays the world in page.html.

import { Raycaster, Vector2 } from "three";
import { Engine } from "../../engine.js";
import { TICKS_PER_SECOND } from "../../events.js";
import * as m from "../../space/matrices.js";
import { element } from "./elements.js";
import { openScenery } from "./scenery/index.js";

/**
 * Each trace entry is a "worldcue" event on the document.
 * @param {Files} files
 * @param {Rapier | undefined} rapier
 * @param {(fraction: number) => void} onProgress
 */
export async function start(files, rapier, onProgress) {
  /** @type {PageData} */
  const data = JSON.parse(new TextDecoder().decode(files["world.json"]));
  const canvas = /** @type {HTMLCanvasElement} */ (element("view"));
  const own = Object.entries(files).filter(([name]) => name.startsWith("picture/"));
  const picture = {
    glb: files["scene.glb"],
    settings: data.picture,
    files: Object.fromEntries(own.map(([name, bytes]) => [name.replace("picture/", ""), bytes])),
    names: data.world.nodes.map((node) => node.name),
  };
  const scenery = await openScenery(canvas, picture, onProgress);
  const { camera } = scenery;
  const engine = new Engine(data.world, {
    rapier,
    listener: (detail) => document.dispatchEvent(new CustomEvent("worldcue", { detail })),
  });
  /** @type {Input[]} */
  const inputs = [{ kind: "Stand", ...data.entrance.home }];
  canvas.addEventListener("click", ({ x, y }) => {
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight), camera);
    const [hit] = caster.intersectObject(scenery.scene);
    const lineage = engine.graph.nodes[scenery.nodeOf(hit?.object) ?? -1]?.lineage() ?? [];
    for (const [sensor, node] of engine.visitor.sensors) {
      if (lineage.includes(node)) inputs.push({ kind: "Click", sensor });
    }
  });
  const resize = () => scenery.resize(innerWidth, innerHeight, devicePixelRatio);
  addEventListener("resize", resize);
  resize();
  const began = performance.now();
  scenery.renderer.setAnimationLoop(() => {
    const due = ((performance.now() - began) / 1000) * TICKS_PER_SECOND;
    for (let i = 0; i < 8 && engine.tick < due; i++) engine.step(inputs.splice(0));
    scenery.show(engine.stage);
    const rows = m.product(m.Z_TO_Y, engine.stage.view() ?? m.IDENTITY);
    camera.matrix.fromArray([...rows, 0, 0, 0, 1]).transpose();
    camera.matrix.decompose(camera.position, camera.quaternion, camera.scale);
    camera.fov = data.entrance.angle;
    camera.updateProjectionMatrix();
    element("message").textContent = engine.stage.message;
    scenery.render();
  });
}
