// The page's only plain script. It unpacks the parts that io/web/page.py wrote, and starts page.js.

import { XzReadableStream } from "xz-decompress";
import { element } from "./elements.js";
import { hideNotice, showNotice } from "./interface/notice.js";

const bar = /** @type {HTMLProgressElement} */ (element("progress"));
// How full the bar is when the page has arrived, and when it is unpacked.
const [ARRIVED, UNPACKED] = [0.5, 0.7];

const parts = () => [...document.querySelectorAll("script[data-file]")];

/** Waits for the rest of the page, which may be coming over a slow network. */
async function arrive() {
  const timer = setInterval(() => {
    const size = parts().reduce((sum, part) => sum + part.textContent.length, 0);
    bar.value = (ARRIVED * size) / Number(bar.dataset.size);
  }, 200);
  await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  clearInterval(timer);
}

/** @returns {Promise<Files>} */
async function unpack() {
  /** @type {Files} */
  const files = {};
  const all = parts();
  for (const [index, part] of all.entries()) {
    const name = part.getAttribute("data-file") ?? "";
    const { body } = await fetch(`data:application/octet-stream;base64,${part.textContent}`);
    const packed = /** @type {ReadableStream} */ (body);
    const stream = name.endsWith(".xz")
      ? new XzReadableStream(packed)
      : packed.pipeThrough(new DecompressionStream("gzip"));
    files[name.slice(0, -3)] = new Uint8Array(await new Response(stream).arrayBuffer());
    part.remove(); // frees its text
    bar.value = ARRIVED + ((UNPACKED - ARRIVED) * (index + 1)) / all.length;
  }
  return files;
}

/** @param {Uint8Array<ArrayBuffer>} source */
const importModule = (source) =>
  import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));

async function load() {
  await arrive();
  const files = await unpack();
  const rapier = files["rapier.js"] && (await importModule(files["rapier.js"]));
  rapier?.useWasm(files["rapier.wasm"]);
  await rapier?.init();
  const { start } = await importModule(files["page.js"]);
  await start(files, rapier, (/** @type {number} */ fraction) => {
    bar.value = UNPACKED + (1 - UNPACKED) * fraction;
  });
  hideNotice();
}

function hasWebGL() {
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext(); // a browser allows only a few
  return Boolean(context);
}

if (hasWebGL()) {
  load().catch((error) => {
    showNotice(`This world could not be opened. A newer browser may help. (${error})`, true);
    reportError(error);
  });
} else {
  showNotice("This world needs WebGL 2, which this browser lacks or has switched off.", false);
}
