// Words in a headset, where no HTML is seen.

import * as THREE from "three";

const [WIDTH, HEIGHT, LINE] = [1024, 1024, 52]; // in pixels

export class Caption {
  #canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  #texture = new THREE.CanvasTexture(this.#canvas);
  #text = "";
  /** For the camera to carry. */
  object = new THREE.Mesh(
    new THREE.PlaneGeometry(1, HEIGHT / WIDTH).translate(0, 0.1, -1.2),
    new THREE.MeshBasicMaterial({
      map: this.#texture,
      transparent: true,
      depthTest: false,
      toneMapped: false,
    }),
  );

  constructor() {
    Object.assign(this.object, { renderOrder: Infinity, userData: { unpickable: true } });
  }

  /** @param {string} text */
  write(text) {
    const pen = this.#canvas.getContext("2d");
    this.object.visible = text !== "";
    if (text === this.#text || !pen) return;
    this.#text = text;
    pen.clearRect(0, 0, WIDTH, HEIGHT);
    Object.assign(pen, { font: "38px sans-serif", textAlign: "center", textBaseline: "middle" });
    const fits = (/** @type {string} */ line) => pen.measureText(line).width < WIDTH - LINE;
    const lines = text.split("\n").flatMap((paragraph) => wrapped(paragraph, fits));
    const top = HEIGHT - LINE * lines.length; // the last lines, which are the choices, always show
    for (const [number, line] of lines.entries()) {
      const [width, y] = [pen.measureText(line).width + LINE / 2, top + LINE * number];
      pen.fillStyle = "#000c";
      pen.fillRect((WIDTH - width) / 2, y, width, LINE);
      pen.fillStyle = "#fff";
      pen.fillText(line, WIDTH / 2, y + LINE / 2, WIDTH);
    }
    this.#texture.needsUpdate = true;
  }
}

/** @param {string} paragraph @param {(line: string) => boolean} fits */
function wrapped(paragraph, fits) {
  const [first, ...words] = paragraph.split(" ");
  const lines = [first];
  for (const word of words) {
    if (fits(`${lines.at(-1)} ${word}`)) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}
