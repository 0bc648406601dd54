// Starts X_ITE and the runtime in page.html.

import { Show } from "../x3d/show.js";

/** @type {Record<string, [number, number]>} How X_ITE is steered: to the right, and backward. */
const STEERING = {
  KeyW: [0, -1],
  KeyS: [0, 1],
  KeyA: [-1, 0],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};
const STEERING_PIXELS = 200; // a held key is as strong as a drag this long

const element = (/** @type {string} */ id) =>
  /** @type {HTMLElement} */ (document.getElementById(id));

/** Each trace entry is a "worldcue" event on the document. @param {X3DNode} X3D X_ITE's namespace. */
export async function start(X3D) {
  try {
    await play(X3D);
    element("loading").hidden = true;
  } catch (error) {
    element("loading").textContent = `This world needs a recent browser with WebGL 2. (${error})`;
    throw error;
  }
}

/** @param {X3DNode} X3D */
async function play(X3D) {
  /** @type {{ world: World, staging: Staging, scene: string, rapier?: string }} */
  const data = JSON.parse(element("data").textContent);
  const rapier = data.rapier ? await unpackRapier(data.rapier) : undefined;
  // Only normal maps need tangents, and for them X_ITE would fetch a library.
  X3D.X3DGeometryNode.prototype.generateTangents = () => {};
  X3D.URLs.getLinetypeURL = () => document.createElement("canvas").toDataURL(); // no line is dashed
  X3D.PointingDevice.prototype.onverifymotion = pointAgainNextFrame;
  const browser = new X3D.X3DBrowser(element("view"));
  for (const option of ["SplashScreen", "ContextMenu", "Notifications"]) {
    browser.setBrowserOption(option, false);
  }
  browser.setBrowserOption("PrimitiveQuality", "HIGH");
  browser.setBrowserOption("ContentScale", Math.min(devicePixelRatio, 2));
  const scene = await browser.createX3DFromString(data.scene);
  await browser.replaceWorld(scene);
  walkRightUpToWalls(browser.getActiveLayer());
  const show = new Show(data.world, data.staging, {
    types: /** @type {X3DTypes} */ (X3D),
    find: (name) => scene.getNamedNode(name),
    rapier,
    listener: (detail) => document.dispatchEvent(new CustomEvent("worldcue", { detail })),
    say(message, values) {
      element("message").textContent = message;
      element("values").textContent = values.join("\n");
    },
  });
  for (const wire of data.staging.wires) {
    const hear = (/** @type {never} */ value) => show.hear(wire, value);
    scene.getNamedNode(wire.node).addFieldCallback(wire, wire.field, hear);
  }
  // A touch screen has no keys, so each one that a rule waits for is a button too.
  for (const { kind, key } of show.engine.rules.awaited) {
    if (kind === "Key") addButton(key.toUpperCase(), () => show.press(key));
  }
  addButton("Restart", () => show.restart());
  listenToKeys(show, browser);
  element("view").addEventListener("touchstart", pointAtTouch, true);
}

/**
 * X_ITE only slides where a step would hit a wall, so the long steps of a slow machine end too far
 * from it for a Collision sensor. Here the step goes straight on, if that gets farther.
 * @param {X3DNode} layer
 */
function walkRightUpToWalls(layer) {
  const constrain = layer.constrainTranslation.bind(layer);
  /** @type {(step: X3DNode, stepBack?: boolean, slide?: boolean) => X3DNode} */
  layer.constrainTranslation = (step, stepBack, slide) => {
    const slid = constrain(step.copy(), stepBack, slide).copy();
    if (slid.equals(step)) return slid;
    const straight = constrain(step.copy(), stepBack, false);
    return straight.dot(step) > slid.dot(step) ? straight : slid;
  };
}

/**
 * A frame after a click X_ITE points at that click's place again. If the pointer has moved on by
 * then, as it has on a slow machine, the next click is lost. This takes the pointer's latest place.
 * @this {X3DNode}
 */
async function pointAgainNextFrame() {
  const browser = this.getBrowser();
  await browser.nextFrame();
  this.onmotion(...browser.getPointer());
}

/** X_ITE misses a tap that ends within a frame, unless the pointer is there already. @param {TouchEvent} event */
function pointAtTouch({ target, touches: [{ clientX, clientY }] }) {
  target?.dispatchEvent(new MouseEvent("mousemove", { clientX, clientY, bubbles: true }));
}

/** @param {string} label @param {() => void} act */
function addButton(label, act) {
  const button = element("buttons").appendChild(document.createElement("button"));
  button.textContent = label;
  button.addEventListener("click", ({ detail: clicks }) => {
    act();
    if (clicks) button.blur(); // or the space bar would press it again
  });
}

/** @param {string} packed Rapier's module, as Base64 of gzip. @returns {Promise<Rapier>} */
async function unpackRapier(packed) {
  const { body } = await fetch(`data:application/gzip;base64,${packed}`);
  const source = await new Response(body?.pipeThrough(new DecompressionStream("gzip"))).blob();
  const rapier = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  await rapier.init();
  return rapier;
}

/** Only modifiers have a left and a right. @param {KeyboardEvent} event */
function isModifier({ location }) {
  const { DOM_KEY_LOCATION_LEFT: left, DOM_KEY_LOCATION_RIGHT: right } = KeyboardEvent;
  return location === left || location === right;
}

/** What a key press may be called, the best first, as in operators/keys.py. @param {KeyboardEvent} event */
function namesOf(event) {
  const { code, key } = event;
  if (isModifier(event)) return [code];
  if (code.startsWith("Numpad")) return [code, key];
  return code.startsWith("Digit") ? [key, code] : [key];
}

/** @param {Show} show @param {X3DNode} browser */
function listenToKeys(show, browser) {
  /** @type {Set<string>} */
  const held = new Set();
  const steer = () => {
    // X_ITE has no public way to walk by keys. These are the calls that its own drag makes.
    const viewer = browser.getViewer();
    if (!viewer.addFly) return;
    const [x, z] = [0, 1].map((i) =>
      Math.sign([...held].reduce((sum, key) => sum + STEERING[key][i], 0)),
    );
    viewer.direction.set(x * STEERING_PIXELS, 0, z * STEERING_PIXELS);
    if (x || z) viewer.addFly();
    else viewer.disconnect();
  };
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const isDown = event.type === "keydown";
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !isModifier(event);
    if (isDown && isShortcut) return;
    if (isDown && !event.repeat && show.press(...namesOf(event))) event.preventDefault();
    if (!(event.code in STEERING)) return;
    held[isDown ? "add" : "delete"](event.code);
    steer();
  };
  addEventListener("keydown", onKey, true);
  addEventListener("keyup", onKey, true);
  addEventListener("blur", () => {
    held.clear();
    steer();
  });
}
