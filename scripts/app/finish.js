// Trunk's last step. Trunk leaves NAME.js and NAME_bg.wasm for each binary that index.html lists. This adds the
// consoles' cores, minifies everything, and names each file after its content, so that no cache can pair files of two
// builds. A file holds the names of those that it loads, so the order is: modules, workers, the page, index.html and
// the service worker.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";

import { buildCores } from "./cores.js";
import { bundle, minifyPage, source } from "./minify.js";
import { shrink } from "./shrink.js";

const PAGE = "page";
const WASM_ENDING = "_bg.wasm";
const HASH_DIGITS = 16;

const folder = process.env.TRUNK_STAGING_DIR ?? "";
if (!folder) throw new Error("this is a step of `trunk build`, which sets TRUNK_STAGING_DIR");

/** @param {string} name */
const read = (name) => readFileSync(join(folder, name));

/**
 * @param {string} name
 * @param {string | Uint8Array} content
 */
const write = (name, content) => writeFileSync(join(folder, name), content);

/** @param {(string | Uint8Array)[]} contents */
function hash(...contents) {
  const sum = contents.reduce((sum, content) => sum.update(content), createHash("sha256"));
  return sum.digest("hex").slice(0, HASH_DIGITS);
}

/**
 * Writes NAME-HASH.EXTENSION, and gives that name.
 * @param {string} name
 * @param {string} extension
 * @param {string | Uint8Array} content
 */
function writeHashed(name, extension, content) {
  const file = `${name}-${hash(content)}.${extension}`;
  write(file, content);
  return file;
}

/**
 * Replaces the two files of a binary.
 * @param {string} name
 * @param {(bindings: string, own: typeof OWN) => Promise<string>} makeScript
 * @returns {Promise<Program>}
 */
async function finishProgram(name, makeScript) {
  const [bindings, unnamed] = [`${name}.js`, name + WASM_ENDING].map((file) => join(folder, file));
  const wasm = await shrink(name, unnamed);
  const own = { wasm: writeHashed(name, "wasm", wasm), bytes: wasm.length };
  const script = writeHashed(name, "js", await makeScript(bindings, own));
  for (const path of [bindings, unnamed]) rmSync(path);
  return { script, ...own };
}

/**
 * @param {string[]} names
 * @param {Parameters<typeof finishProgram>[1]} makeScript
 * @returns {Promise<typeof PROGRAMS>}
 */
async function finishPrograms(names, makeScript) {
  const programs = names.map(async (name) => [name, await finishProgram(name, makeScript)]);
  return Object.fromEntries(await Promise.all(programs));
}

/** Gives the page's program, and all that it may load. */
async function finishBinaries() {
  const wasmFiles = readdirSync(folder).filter((file) => file.endsWith(WASM_ENDING));
  const names = wasmFiles.map((file) => file.slice(0, -WASM_ENDING.length)).sort();
  const workerNames = names.filter((name) => name.endsWith("-worker"));
  const moduleNames = names.filter((name) => name !== PAGE && !workerNames.includes(name));

  const modules = await finishPrograms(moduleNames, (bindings) => bundle(bindings, { format: "esm" }));
  const workers = await finishPrograms(workerNames, (bindings, OWN) =>
    bundle(source("start-worker.js"), { format: "iife", bindings, constants: { OWN, PROGRAMS: modules } }),
  );
  const programs = { ...modules, ...workers };
  const page = await finishProgram(PAGE, (bindings, OWN) =>
    bundle(source("start-page.js"), { format: "esm", bindings, constants: { OWN, PROGRAMS: programs } }),
  );
  return { page, programs };
}

/**
 * The files that the page needs to start: all but the site's data, HTML, and programs that are loaded later.
 * @param {typeof PROGRAMS} programs
 */
function shellFiles(programs) {
  const later = Object.values(programs).flatMap(({ script, wasm }) => [script, wasm]);
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll("\\", "/"))
    .filter((file) => !file.startsWith("data/") && !file.endsWith(".html") && !later.includes(file))
    .sort();
}

await buildCores(folder);
const { page, programs } = await finishBinaries();
const shell = shellFiles(programs);
// This comes after that list, as few visitors read it.
const notices = join(import.meta.dirname, "../notices");
write(
  "third-party-notices.txt",
  execFileSync(notices, ["-p moments-app --target wasm32-unknown-unknown"], { maxBuffer: Infinity }),
);

const template = String(read("index.html")).replace("@page-script@", page.script).replace("@page-wasm@", page.wasm);
const html = await minifyPage(template);
const id = hash(html, readFileSync(source("service-worker.js")), ...shell.map(read));
write("index.html", html.replace("@build@", id));
write("404.html", await minifyPage(String(read("404.html"))));

const constants = { BUILD: { id, shell }, PROGRAMS: programs };
write("service-worker.js", await bundle(source("service-worker.js"), { format: "iife", constants }));
