// Plays GLBs in Babylon.js without a screen, one for each line of JSON on standard input.
// It is the judge: nothing here knows how Worldcue's graphs are made.

import { createInterface } from "node:readline";
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { PickingInfo } from "@babylonjs/core/Collisions/pickingInfo.js";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { PointerEventTypes, PointerInfo } from "@babylonjs/core/Events/pointerEvents.js";
import { FlowGraphContext } from "@babylonjs/core/FlowGraph/flowGraphContext.js";
import { AppendSceneAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import { GetKHRInteractivityImportResult } from "@babylonjs/loaders/glTF/2.0/Extensions/KHR_interactivity.js";
import "@babylonjs/loaders/glTF/2.0/index.js";

let [now, executed, complaints] = [0, 0, []];
performance.now = Date.now = () => now;
Logger.Log = () => {};
Logger.Warn = Logger.Error = (message) => complaints.push(`${message}`);
const notify = FlowGraphContext.prototype._notifyExecuteNode;
FlowGraphContext.prototype._notifyExecuteNode = function (block) {
  executed += 1;
  return notify.call(this, block);
};

class Visit {
  async open({ glb, fps, plain }) {
    const engine = new NullEngine();
    engine.getDeltaTime = () => 1000 / fps;
    const scene = new Scene(engine);
    scene.useRightHandedSystem = true;
    scene.activeCamera = new FreeCamera("visitor", new Vector3(1e4, 1e4, 1e4), scene);
    const off = ["KHR_interactivity", "KHR_node_visibility"].map((name) => [name, { enabled: false }]);
    const gltf = { extensionOptions: Object.fromEntries(plain ? off : []), animationStartMode: 0 };
    gltf.onParsed = ({ json }) => Object.assign(this, { json });
    const bytes = new Uint8Array(Buffer.from(glb, "base64"));
    await AppendSceneAsync(bytes, scene, { pluginExtension: ".glb", pluginOptions: { gltf } });
    await scene.whenReadyAsync();
    Object.assign(this, { scene, graph: GetKHRInteractivityImportResult(scene)?.graphs[0] });
    const nodes = this.json.nodes ?? [];
    this.named = new Map(); // a mesh has the name of its object, which comes first
    for (const node of nodes) if (node.name && !this.named.has(node.name)) this.named.set(node.name, node);
  }

  /** The meshes of an object, without those of the objects below it. A skinned one is given by name. */
  meshes(node) {
    const below = (node.children ?? []).map((index) => this.json.nodes[index]);
    const own = node._primitiveBabylonMeshes ?? [];
    return [...own, ...below.filter((child) => this.named.get(child.name) !== child).flatMap((child) => this.meshes(child))];
  }

  seen(name) {
    const has = (mesh) => mesh.isVisible && mesh.computeWorldMatrix(true).determinant() !== 0;
    const skinned = this.json.nodes.filter((node) => node.skin !== undefined);
    const own = skinned.filter((node) => this.json.meshes[node.mesh].name === name);
    return [this.named.get(name), ...own].flatMap((node) => this.meshes(node)).filter(has);
  }

  act([deed, what]) {
    const { scene } = this;
    if (deed === "eye") scene.activeCamera.position.fromArray(what);
    if (deed === "eye") scene.activeCamera.getViewMatrix(true);
    if (deed === "send") this.graph?.coordinator.notifyCustomEvent(what, {}, false);
    if (deed === "hover") {
      const mesh = what ? this.seen(what)[0] : null;
      scene.onMeshUnderPointerUpdatedObservable.notifyObservers({ mesh, pointerId: 0 });
    }
    // As by a real ray, which does not ask whether a mesh is visible but whether it can be picked.
    const pickedMesh = deed === "click" && [...this.seen(what), ...this.meshes(this.named.get(what))][0];
    if (pickedMesh?.isPickable) {
      const pick = Object.assign(new PickingInfo(), { hit: true, pickedMesh, pickedPoint: Vector3.Zero() });
      const info = new PointerInfo(PointerEventTypes.POINTERPICK, { pointerId: 0 }, pick);
      scene.onPointerObservable.notifyObservers(info, PointerEventTypes.POINTERPICK);
    }
  }

  frame() {
    this.scene.animate();
    this.scene.onBeforeRenderObservable.notifyObservers(this.scene);
  }

  look(name) {
    const node = this.named.get(name)._babylonTransformNode;
    const above = [];
    for (let found = node; found; found = found.parent) above.unshift(found);
    for (const found of above) found.computeWorldMatrix(true);
    const lights = this.scene.lights.filter(({ parent }) => parent === node || (parent?.parent?.parent === node && !this.named.has(parent.name)));
    return {
      matrix: [...node.getWorldMatrix().transpose().m],
      meshes: this.seen(name).map(({ name, material, morphTargetManager: keys, absoluteScaling }) => ({
        name,
        size: absoluteScaling.asArray(),
        material: material.name,
        color: [...material.albedoColor.asArray(), material.alpha],
        glow: material.emissiveColor.scale(material.emissiveIntensity).asArray(),
        roughness: material.roughness,
        keys: Array.from({ length: keys?.numTargets ?? 0 }, (_, n) => keys.getTarget(n).influence),
      })),
      light: lights.map((light) => light.diffuse.scale(light.intensity).asArray())[0],
    };
  }
}

async function play(task) {
  complaints = [];
  const [visit, looks, costs] = [new Visit(), {}, []];
  await visit.open(task);
  for (let frame = 0; frame <= Math.max(...task.frames); frame++) {
    now += 1000 / task.fps;
    for (const deed of task.deeds[frame] ?? []) visit.act(deed);
    executed = 0;
    visit.frame();
    costs.push(executed);
    if (!task.frames.includes(frame)) continue;
    looks[frame] = Object.fromEntries([...visit.named.keys()].map((name) => [name, visit.look(name)]));
  }
  visit.scene.getEngine().dispose();
  return { looks, costs, complaints };
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await play(JSON.parse(line)).catch((error) => ({ thrown: `${error.stack}` }));
  console.log(JSON.stringify(answer));
}
