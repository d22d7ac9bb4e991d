// Builds src/bin/console-core once for each core. That binary says which there are, so no list is kept here.

import { execFileSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";

const BUILD = "build --bin console-core --profile wasm --target wasm32-unknown-unknown".split(" ");

/**
 * Writes NAME.js and NAME_bg.wasm into a folder, as Trunk does for the other binaries.
 * @param {string} folder
 * @param {string} name
 * @param {string} [id] the core; without one, the first
 */
function buildCore(folder, name, id) {
  const messages = execFileSync("cargo", [...BUILD, "--message-format", "json-render-diagnostics"], {
    env: { ...process.env, MOMENTS_CONSOLE: id },
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const lines = messages.trim().split("\n");
  const { executable } = lines.map((line) => JSON.parse(line)).find((message) => message.executable);
  const options = ["--target", "web", "--no-typescript", "--out-dir", folder, "--out-name", name];
  execFileSync("wasm-bindgen", [...options, executable], { stdio: "inherit" });
}

/**
 * Asks a built core for the ids of all cores.
 * @param {string} path its files' path, without their endings
 * @returns {Promise<string[]>}
 */
async function consolesOf(path) {
  const core = await import(`data:text/javascript;base64,${readFileSync(`${path}.js`, "base64")}`);
  core.initSync({ module: readFileSync(`${path}_bg.wasm`) });
  return core.consoles();
}

/**
 * Adds the binary `core-ID` of each core to a folder.
 * @param {string} folder
 */
export async function buildCores(folder) {
  buildCore(folder, "core");
  const [first, ...others] = await consolesOf(join(folder, "core"));
  for (const ending of [".js", "_bg.wasm"]) {
    renameSync(join(folder, `core${ending}`), join(folder, `core-${first}${ending}`));
  }
  for (const id of others) buildCore(folder, `core-${id}`, id);
}
