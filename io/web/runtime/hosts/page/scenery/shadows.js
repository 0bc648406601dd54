// One atlas of depth pictures: from each lamp, and from each patch of the sky.

import * as THREE from "three";
import { axesAround, LampKind } from "./lamps.js";
import { CASTS } from "./meshes.js";
import { NUDGE } from "./shaders/shadows.js";

/**
 * @import { Lamp } from "./lamps.js"
 * @import { PbrMesh } from "./meshes.js"
 * @typedef {object} Tile
 * @property {THREE.Vector4} place In the atlas.
 * @property {() => THREE.PerspectiveCamera | THREE.OrthographicCamera | undefined} camera
 * @property {Lamp} [lamp] Without one, it is the sky's.
 * @property {string} [drawnFrom] The camera that it was last drawn with.
 * @property {boolean} [isStale]
 */

const MOST_SHADOWS = 12; // as in scene/publishing/differences.py
const [WIDTH, SKY_TILE] = [3072, 128];
const NEAR_REACH = 8; // metres around the visitor in which a large world's sun is sharper
const SKY_TILES_A_FRAME = 5;

/** A cube's faces in the order and the axes of shaders/shadows.js's `shadowSpot`. */
const FACES = [2, 0, 1].flatMap((axis) =>
  [1, -1].map((sign) => {
    const [x, y, z] = [1, 2, 0].map((step) =>
      new THREE.Vector3().setComponent((axis + step) % 3, step === 1 ? 1 : sign),
    );
    return new THREE.Matrix4().makeBasis(x, y, z);
  }),
);

/** @template {THREE.Camera} T @param {T} camera @param {THREE.Matrix4} frame */
function placed(camera, frame) {
  camera.applyMatrix4(frame);
  camera.updateMatrixWorld();
  camera.layers.set(CASTS);
  return camera;
}

export class Shadows {
  /** @type {Tile[]} */ #tiles = [];
  /** @type {Map<THREE.Material, THREE.Material>} */ #depthMaterials = new Map();
  #far = { value: 1 };
  atlas = new THREE.WebGLRenderTarget(1, 1, {
    minFilter: THREE.NearestFilter,
    magFilter: THREE.NearestFilter,
    depthTexture: Object.assign(new THREE.DepthTexture(1, 1), {
      compareFunction: THREE.LessEqualCompare,
      minFilter: THREE.LinearFilter,
      magFilter: THREE.LinearFilter,
    }),
  });
  /** Around the visitor, around the scene's things, and around everything. */
  regions = [new THREE.Sphere(), new THREE.Sphere(), new THREE.Sphere()];
  uniforms = {
    shadowTest: { value: this.atlas.depthTexture },
    shadowDepth: { value: this.atlas.texture },
    shadowSize: { value: new THREE.Vector2() },
    regions: { value: this.regions.map(() => new THREE.Vector4()) },
    skyTile: { value: new THREE.Vector4() },
  };

  /** Gives out the tiles. @param {Lamp[]} lamps The brightest first. @param {THREE.Vector3[]} patches */
  arrange(lamps, patches) {
    const shaded = lamps.filter((lamp) => lamp.hasShadow).slice(0, MOST_SHADOWS);
    const small = shaded.length > 4 ? 256 : 512;
    let [x, y, top] = [0, 0, 0];
    this.#tiles = [];
    for (const lamp of lamps) lamp.shadow[3] = 0;
    for (const lamp of shaded) {
      const isNarrow = lamp.cone[0] > 0.5;
      const faces = lamp.kind === LampKind.SUN ? 3 : isNarrow ? 1 : 6;
      const size = faces === 6 || shaded.indexOf(lamp) > 3 ? small : 1024;
      if (x + faces * size > WIDTH) [x, y] = [0, top];
      const slope = isNarrow ? 1.1 * Math.tan(Math.acos(lamp.cone[0])) : 1;
      lamp.shadow = [x, y, size, faces, 0, 0, slope];
      for (let face = 0; face < faces; face++, x += size) {
        const place = new THREE.Vector4(x, y, size, size);
        this.#tiles.push({ place, lamp, camera: () => this.#lampCamera(lamp, face) });
      }
      top = Math.max(top, y + size);
    }
    const sets = this.regions[2].equals(this.regions[1]) ? 1 : 2;
    const [across, count] = [WIDTH / SKY_TILE, sets * patches.length];
    for (let index = 0; index < count; index++) {
      const place = new THREE.Vector4(index % across, Math.floor(index / across), 1, 1);
      place.multiplyScalar(SKY_TILE).y += top;
      const [axes, set] = [axesAround(patches[index % patches.length]), index / patches.length];
      this.#tiles.push({ place, camera: () => this.#distantCamera(axes, 1 + Math.floor(set)) });
    }
    this.uniforms.skyTile.value.set(0, top, count && SKY_TILE, count && sets);
    const height = top + Math.ceil(count / across) * SKY_TILE;
    this.atlas.setSize(WIDTH, height || 1);
    this.uniforms.shadowSize.value.set(WIDTH, height || 1);
  }

  /** Marks the tiles that see any of these, or else all. @param {THREE.Sphere[]} [balls] */
  markStale(balls) {
    for (const tile of balls?.length === 0 ? [] : this.#tiles) {
      const camera = balls && tile.lamp && !tile.isStale ? tile.camera() : undefined;
      const matrix = camera?.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
      const view = matrix && new THREE.Frustum().setFromProjectionMatrix(matrix);
      tile.isStale = !(view && balls) || balls.some((ball) => view.intersectsSphere(ball));
      if (!balls) tile.drawnFrom = undefined;
    }
  }

  /** The sky's tiles are many, so they take turns after something has moved. */
  get isBehind() {
    return this.#tiles.some((tile) => tile.isStale);
  }

  /** @param {THREE.WebGLRenderer} renderer @param {THREE.Scene} scene @param {PbrMesh[]} meshes @param {THREE.Vector3} eye */
  draw(renderer, scene, meshes, eye) {
    const snapped = eye.clone().divideScalar(2).round().multiplyScalar(2);
    this.regions[0].set(snapped, this.regions[1].radius > 2 * NEAR_REACH ? NEAR_REACH : 0);
    for (const [index, { center, radius }] of this.regions.entries()) {
      this.uniforms.regions.value[index].set(center.x, center.y, center.z, radius);
    }
    const due = this.#due();
    if (!due.length) return;
    const materials = meshes.map((mesh) => mesh.material);
    for (const mesh of meshes)
      Object.assign(mesh, { material: this.#depthMaterial(mesh.material) });
    renderer.setClearColor(0xffffff, 1);
    this.atlas.scissorTest = true;
    for (const { tile, camera } of due) {
      this.atlas.viewport.copy(tile.place);
      this.atlas.scissor.copy(tile.place);
      renderer.setRenderTarget(this.atlas);
      this.#far.value = camera.far;
      const own = tile.lamp?.glowing?.layers.isEnabled(CASTS) ? tile.lamp.glowing : undefined;
      own?.layers.disable(CASTS);
      renderer.render(scene, camera);
      own?.layers.enable(CASTS);
    }
    for (const [index, mesh] of meshes.entries()) mesh.material = materials[index];
  }

  #due() {
    const due = [];
    let turns = SKY_TILES_A_FRAME;
    for (const tile of this.#tiles) {
      if (!tile.lamp && tile.drawnFrom && !(tile.isStale && turns-- > 0)) continue;
      const camera = tile.lamp?.strength === 0 ? undefined : tile.camera();
      const from = camera && `${camera.matrixWorld.elements} ${camera.projectionMatrix.elements}`;
      if (camera && (tile.isStale || from !== tile.drawnFrom)) due.push({ tile, camera });
      [tile.isStale, tile.drawnFrom] = [false, from];
    }
    const drawn = new Set(due.map(({ tile }) => tile));
    this.#tiles.sort((a, b) => Number(drawn.has(a)) - Number(drawn.has(b)));
    return due;
  }

  /** @param {Lamp} lamp @param {number} face */
  #lampCamera(lamp, face) {
    if (lamp.kind === LampKind.SUN) return this.#distantCamera(lamp.frame, face);
    const place = new THREE.Vector3().setFromMatrixPosition(lamp.frame);
    const far = 1.01 * (place.distanceTo(this.regions[2].center) + this.regions[2].radius);
    const near = Math.min(this.regions[1].radius / 100, 0.05);
    lamp.shadow.splice(4, 2, near, far);
    if (face === 1 && (lamp.kind === LampKind.PANEL || lamp.cone[0] > -1)) return undefined;
    const angle = THREE.MathUtils.radToDeg(2 * Math.atan(lamp.shadow[6]));
    const camera = new THREE.PerspectiveCamera(angle, 1, near, far);
    const turned = FACES[face]
      .clone()
      .setPosition(new THREE.Vector3(...NUDGE).multiplyScalar(near));
    return placed(camera, turned.premultiply(lamp.frame));
  }

  /** @param {THREE.Matrix4} axes @param {number} region */
  #distantCamera(axes, region) {
    const [{ center, radius }, all] = [this.regions[region], this.regions[2]];
    if (!radius) return undefined;
    const toward = new THREE.Vector3().setFromMatrixColumn(axes, 2);
    const back = all.center.clone().sub(center).dot(toward) + all.radius;
    const camera = new THREE.OrthographicCamera(
      -radius,
      radius,
      radius,
      -radius,
      0,
      2 * all.radius,
    );
    return placed(camera, axes.clone().setPosition(toward.multiplyScalar(back).add(center)));
  }

  /** @param {THREE.MeshPhysicalMaterial} material */
  #depthMaterial(material) {
    const map = material.alphaTest || material.transparent ? material.map : null;
    let found = this.#depthMaterials.get(material);
    if (!found) {
      const depthPacking = THREE.RGBADepthPacking;
      found = new THREE.MeshDepthMaterial({ depthPacking, map, alphaTest: map ? 0.5 : 0 });
      // Depth that is even along the way is precise, however near a lamp's view begins.
      found.onBeforeCompile = (shader) => {
        shader.uniforms.far = this.#far;
        shader.vertexShader =
          `uniform float far; varying float vDepth;\n${shader.vertexShader}`.replace(
            "#include <project_vertex>",
            "$&\nvDepth = -mvPosition.z / far;",
          );
        shader.fragmentShader = `varying float vDepth;\n${shader.fragmentShader}`.replace(
          /}\s*$/,
          "gl_FragDepth = vDepth; gl_FragColor = packDepthToRGBA(vDepth); }",
        );
      };
      this.#depthMaterials.set(material, Object.assign(found, { side: THREE.DoubleSide }));
    }
    found.visible = material.visible && (material.opacity >= 0.5 || !material.transparent);
    return found;
  }
}
