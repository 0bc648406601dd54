// Sets a text in the letters of scene/publishing/reading/letters.py. With y up, a text lies flat,
// and its top is toward -z.

import * as THREE from "three";

/**
 * @typedef {object} Layout
 * @property {[string, number][]} widths
 * @property {number} columns
 * @property {number} pitch
 * @property {number} size
 * @property {number[]} start
 * @property {number} shareBefore
 * @property {number} risePerLine
 * @property {number} lineHeight
 * @property {number} boxWidth
 *
 * @typedef {{ width: number, corners: Record<string, number[]> }} Letter Its triangles, by attribute.
 */

const MOST_LETTERS = 4000;
const [PIXELS, EM] = [64, 0.95]; // for a letter from the browser's font: its size, and that in Blender's

/** Yields the left, right and row of each stretch of ink. @param {ImageData} image */
function* strokes({ data, width, height }) {
  for (let row = 0; row < height; row++) {
    for (let column = 0, from = -1; column <= width; column++) {
      const isInk = column < width && data[4 * (row * width + column) + 3] > 127;
      if (isInk && from < 0) from = column;
      if (isInk || from < 0) continue;
      yield [from, column, row];
      from = -1;
    }
  }
}

/** Flat, of thin strips. @param {string} sign @param {number} size @returns {Letter} */
function fromBrowser(sign, size) {
  const [side, margin, baseline] = [3 * PIXELS, PIXELS / 2, 2 * PIXELS];
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.font = `${PIXELS}px sans-serif`;
  pen.fillText(sign, margin, baseline);
  const [scale, position] = [(EM * size) / PIXELS, /** @type {number[]} */ ([])];
  for (const [left, right, row] of strokes(pen.getImageData(0, 0, side, side))) {
    for (const [index, x] of [left, left, right, right, right, left].entries()) {
      const y = row + [0, 1, 1, 1, 0, 0][index];
      position.push((x - margin) * scale, 0, (y - baseline) * scale);
    }
  }
  const normal = position.map((_, index) => Number(index % 3 === 1));
  return { width: pen.measureText(sign).width * scale, corners: { position, normal } };
}

export class Typesetter {
  /** @type {Map<string, Letter>} */ #letters;
  #layout;
  #attributes;

  /** @param {THREE.BufferGeometry} grid @param {Layout} layout */
  constructor(grid, layout) {
    const { widths, columns, pitch } = layout;
    this.#layout = layout;
    this.#attributes = Object.entries(grid.toNonIndexed().attributes);
    this.#letters = new Map(widths.map(([sign, width]) => [sign, { width, corners: {} }]));
    const { position } = Object.fromEntries(this.#attributes);
    for (let corner = 0; corner < position.count; corner++) {
      const [column, row] = [position.getX(corner), -position.getZ(corner)].map((place) =>
        Math.round(place / pitch),
      );
      const { corners } = this.#letter(widths[row * columns + column][0]);
      const cell = [column * pitch, 0, -row * pitch];
      for (const [name, values] of this.#attributes) {
        corners[name] ??= [];
        for (let part = 0; part < values.itemSize; part++) {
          const shift = values === position ? cell[part] : 0;
          corners[name].push(values.getComponent(corner, part) - shift);
        }
      }
    }
  }

  /** @param {string} text */
  set(text) {
    const { start, shareBefore, risePerLine, lineHeight } = this.#layout;
    const lines = text.slice(0, MOST_LETTERS).split("\n");
    const wrapped = lines.flatMap((line) => this.#wrapped(line));
    const placed = wrapped.flatMap((line, row) => {
      const y = start[1] + (wrapped.length - 1) * risePerLine - row * lineHeight;
      let x = start[0] - shareBefore * this.#widthOf(line);
      return [...line].map((sign) => {
        const [{ corners, width }, at] = [this.#letter(sign), [x, 0, -y]];
        x += width;
        return { corners, at };
      });
    });
    const geometry = new THREE.BufferGeometry();
    for (const [name, { itemSize }] of this.#attributes) {
      const values = placed.flatMap(({ corners, at }) => {
        const count = ((corners.position?.length ?? 0) / 3) * itemSize;
        const own = corners[name] ?? Array(count).fill(0);
        return name === "position" ? own.map((value, index) => value + at[index % 3]) : own;
      });
      geometry.setAttribute(name, new THREE.Float32BufferAttribute(values, itemSize));
    }
    return geometry;
  }

  /** Breaks after the last space or hyphen that fits the text box. @param {string} line */
  #wrapped(line) {
    const lines = [""];
    for (const word of line.split(/(?<=[ -])/)) {
      const last = lines.length - 1;
      const width = this.#widthOf((lines[last] + word).trimEnd());
      if (!lines[last] || width <= (this.#layout.boxWidth || Infinity)) lines[last] += word;
      else lines.splice(last, 1, lines[last].replace(/ $/, ""), word);
    }
    return lines;
  }

  /** @param {string} line */
  #widthOf(line) {
    return [...line].reduce((sum, sign) => sum + this.#letter(sign).width, 0);
  }

  /** @param {string} sign */
  #letter(sign) {
    const letter = this.#letters.get(sign) ?? fromBrowser(sign, this.#layout.size);
    this.#letters.set(sign, letter);
    return letter;
  }
}
