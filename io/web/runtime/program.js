// Reads what io/web/program.py wrote.

import { keyOf } from "./events.js";

export const NO_NODE = -1;

/** @param {ProgramData} data @param {Uint8Array} surfaces @returns {Program} */
export function loadProgram(data, surfaces) {
  return {
    ...data,
    pointerSensors: new Map(data.pointerSensors),
    touchSensors: new Map(
      data.pointerSensors
        .filter(([, { isDrag }]) => !isDrag)
        .map(([name, { node }]) => [name, node]),
    ),
    listeners: new Map(data.listeners.map(([event, rules]) => [keyOf(event), { event, rules }])),
    keyRoutes: new Map(data.keyRoutes),
    surfaces: unpackSurfaces(surfaces),
  };
}

/** io/web/surfaces.py describes the bytes. @param {Uint8Array} bytes @returns {Surface[]} */
function unpackSurfaces(bytes) {
  const size = bytes.length / 4;
  const words = new Uint32Array(size);
  for (let i = 0; i < size; i++) {
    let stored = 0;
    for (let byte = 0; byte < 4; byte++) stored |= bytes[byte * size + i] << (8 * byte);
    words[i] = (i ? words[i - 1] : 0) + ((stored >>> 1) ^ -(stored & 1));
  }
  let read = 0;
  const take = (/** @type {number} */ count) => {
    read += count;
    return words.slice(read - count, read);
  };
  return Array.from({ length: take(1)[0] }, () => {
    const [points, triangles] = take(2);
    const columns = new Float32Array(take(3 * points).buffer);
    return {
      points: columns.map((_, i) => columns[(i % 3) * points + Math.floor(i / 3)]),
      triangles: take(3 * triangles),
    };
  });
}
