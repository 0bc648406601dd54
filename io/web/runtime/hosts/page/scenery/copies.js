// Gives each of `Spawn`'s spare copies its own objects, which share the original's geometry.

import * as THREE from "three";

/** @param {THREE.Object3D} root */
function descendants(root) {
  const found = /** @type {THREE.Object3D[]} */ ([]);
  root.traverse((object) => found.push(object));
  return found;
}

/** A skin follows the copy's bones, unless its rig is outside of what is copied. @param {THREE.Object3D} root */
function cloneWithSkins(root) {
  const clones = descendants(root.clone());
  const twins = new Map(descendants(root).map((object, index) => [object, clones[index]]));
  for (const skin of clones.filter((object) => object instanceof THREE.SkinnedMesh)) {
    const { bones, boneInverses } = skin.skeleton;
    const own = /** @type {THREE.Bone[]} */ (bones.map((bone) => twins.get(bone) ?? bone));
    skin.skeleton = new THREE.Skeleton(own, boneInverses);
  }
  return clones;
}

/**
 * Each object of a copy gets `copy`, the number of the copy's root.
 * @param {THREE.Object3D} model With the file's hierarchy. @param {Program} program
 */
export function addCopies(model, { nodes, originals, pools }) {
  const tagOf = (/** @type {number} */ node) => nodes[node].name || node;
  const objects = new Map(descendants(model).map((object) => [object.userData.worldcue, object]));
  for (const entry of Object.values(pools).flat()) {
    const [root] = entry.nodes;
    const original = objects.get(tagOf(originals[root]));
    if (!original) continue;
    const tags = new Map(entry.nodes.map((node) => [tagOf(originals[node]), tagOf(node)]));
    const clones = cloneWithSkins(original);
    for (const { userData } of clones) {
      Object.assign(userData, { copy: root, worldcue: tags.get(userData.worldcue) });
    }
    original.parent?.add(clones[0]);
  }
}
