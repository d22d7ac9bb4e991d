// Global set-up: one library of both consoles, published and served under a sub-path.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { DEMO, EFP, moments, required, serve } from "./command.js";

/** The NES game's title is markup, which every test that shows it must show as text. */
export const NES_TITLE = "Escape <b>from</b> Pong & Co";

export default async function publish({ workers }) {
  const folder = mkdtempSync(join(tmpdir(), "moments-browser-"));
  const [library, site, profile] = ["library", "site", "efp.toml"].map((name) => join(folder, name));
  // The demo's profile lets the site hold its ROM. This one does not.
  writeFileSync(profile, `title = "${NES_TITLE}"\n`);
  moments(library, "add", join(DEMO, "demo.sfc"), "--profile", join(DEMO, "profile.toml"), "--frames", "4000");
  moments(library, "add", EFP, "--profile", profile, "--frames", "900");
  moments(library, "publish", site, "--app", required("MOMENTS_APP"));
  // A library takes one writer at a time, and `publish` is one.
  for (let worker = 0; worker < workers; worker++) cpSync(library, `${library}-${worker}`, { recursive: true });
  const server = await serve(site);
  Object.assign(process.env, { TEST_LIBRARY: library, TEST_SITE: site, TEST_URL: server.url });
  return async () => {
    await server.stop();
    rmSync(folder, { recursive: true });
  };
}
