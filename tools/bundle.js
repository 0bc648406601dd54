// Bundles io/web/runtime/ and its libraries into the folder that is given. tools/libraries.py
// runs this, and then compresses the result.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const [output] = process.argv.slice(2);
const HOSTS = "io/web/runtime/hosts";
const RAPIER = "node_modules/@dimforge/rapier3d-compat/dist";

/** Writes a bundle, and beside it the licence notices of the packages that went into it. */
async function bundle(name, options) {
  const { metafile } = await build({
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    legalComments: "none",
    metafile: true,
    outfile: join(output, `${name}.js`),
    ...options,
  });
  const used = Object.keys(Object.values(metafile.outputs)[0].inputs);
  const folders = used.flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  writeFileSync(join(output, `${name}.txt`), [...new Set(folders)].sort().map(notice).join(""));
}

/** A package's licence file, or else the comment that its main file begins with. */
function notice(folder) {
  const { name, version, main } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((found) => /^licen[cs]e/i.test(found));
  const text = readFileSync(join(folder, file ?? main), "utf8");
  return `${name} ${version}\n\n${(file ? text : /\/\*!(.*?)\*\//s.exec(text)[1]).trim()}\n\n\n`;
}

/** Rapier's module holds its WebAssembly as Base64, which compresses badly. This takes it out. */
function rapierWithoutItsWasm() {
  const wasm = readFileSync(`${RAPIER}/rapier_wasm3d_bg.wasm`);
  writeFileSync(join(output, "rapier.wasm"), wasm);
  const [head, tail] = readFileSync(`${RAPIER}/rapier.mjs`, "utf8").split(
    `"${wasm.toString("base64")}"`,
  );
  const decoding = /\w+\.toByteArray\($/;
  if (!tail || !decoding.test(head)) throw new Error("Rapier no longer holds its Wasm as Base64");
  const setter = "let givenWasm; export function useWasm(bytes) { givenWasm = bytes; }";
  return `${setter}\n${head.replace(decoding, "(")}givenWasm${tail}`;
}

const contents = rapierWithoutItsWasm();
await Promise.all([
  // Only Node.js lacks the ReadableStream that xz-decompress would take from "stream/web".
  bundle("loader", {
    entryPoints: [`${HOSTS}/page/loader.js`],
    format: "iife",
    alias: { "stream/web": "data:text/javascript," },
  }),
  bundle("page", { entryPoints: [`${HOSTS}/page/page.js`] }),
  bundle("rapier", {
    entryPoints: [`${RAPIER}/rapier.mjs`],
    plugins: [{ name: "wasm", setup: (on) => on.onLoad({ filter: /./ }, () => ({ contents })) }],
  }),
  bundle("x3d", {
    entryPoints: [`${HOSTS}/x3d/script.js`],
    format: "iife",
    globalName: "runtime",
    minify: false,
  }),
]);
