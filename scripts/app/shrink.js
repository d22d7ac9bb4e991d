// Runs wasm-opt on the programs whose sizes have limits. On the others it saves under 1% of a download.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { withOrderAsNames } from "./function-order.js";

const ROOT = join(import.meta.dirname, "../..");
const WASM_OPT = join(ROOT, "node_modules/binaryen/bin/wasm-opt");
/** Each run takes about half a minute, so the last result for each program is kept. `npm ci` empties this. */
const CACHE = join(ROOT, "node_modules/.cache/wasm-opt");

/**
 * Changes a file in place.
 * @param {string} path
 * @param {string} passes
 */
const optimise = (path, passes) =>
  promisify(execFile)(process.execPath, [WASM_OPT, ...passes.split(" "), "--strip-producers", path, "-o", path]);

/** Inlining larger functions makes a file smaller and its gzipped form larger. */
const SMALLEST = "-Oz --one-caller-inline-max-function-size 20";

/** @type {Record<string, string | undefined>} */
const PASSES = {
  // Going on until nothing more is gained takes twice as long, which only the first load is worth.
  page: `--zero-filled-memory ${SMALLEST} --converge`,
  "search-panels": SMALLEST,
  // A full optimisation of this one would take minutes.
  "search-worker": "--duplicate-function-elimination --remove-unused-module-elements",
};

/**
 * Gives the bytes to publish for a program's wasm file.
 * @param {string} name
 * @param {string} path
 */
export async function shrink(name, path) {
  const [passes, wasm] = [PASSES[name], readFileSync(path)];
  if (!passes) return wasm;
  const folder = join(CACHE, name);
  const result = join(folder, createHash("sha256").update(passes).update(wasm).digest("hex"));
  if (!existsSync(result)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const unfinished = join(folder, "unfinished");
    writeFileSync(unfinished, wasm);
    await optimise(unfinished, passes);
    writeFileSync(unfinished, withOrderAsNames(readFileSync(unfinished)));
    await optimise(unfinished, "--reorder-functions-by-name --strip-debug");
    renameSync(unfinished, result);
  }
  return readFileSync(result);
}
