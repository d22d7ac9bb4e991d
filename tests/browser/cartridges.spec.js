// Coprocessors, hacks, archives and saved games.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";

import { DEMO, EFP, moments, required, serve } from "./support/command.js";
import { download, expect, player, settled, test } from "./support/visit.js";
import { zip } from "./support/zip.js";

const BASE = readFileSync(join(DEMO, "demo.sfc"));
/** It changes the first letters of the title in the header. */
const IPS = Buffer.from("PATCH\0\x7f\xc0\0\x08zzzzzzzzEOF", "latin1");
const path = (name) => test.info().outputPath(name);
const run = (...args) => moments(path("library"), ...args);

/** Publishes the library, and gives `visit` a way to open each game's last moment and its native state. */
async function onSite(page, options, visit) {
  run("publish", path("site"), "--app", required("MOMENTS_APP"), ...options);
  const { url, stop } = await serve(path("site"));
  try {
    await visit(async (game) => {
      const { id } = run("list", "--game", game).moments.reduce((a, b) => (b.frame > a.frame ? b : a));
      await page.goto(`${url}#moment=${id}`);
      await page.reload();
      return run("replay", id).state_hash;
    });
    await page.close();
  } finally {
    await stop();
  }
}

async function give(page, name, buffer) {
  await expect(player(page)).toHaveAttribute("data-replay", "needs-rom");
  await page.locator("input[data-rom]").setInputFiles({ name, mimeType: "", buffer });
}

function addHack() {
  writeFileSync(path("Wicklight (World).sfc"), BASE);
  writeFileSync(path("Dim.ips"), IPS);
  run("add", path("Wicklight (World).sfc"), "--patch", path("Dim.ips"), "--frames", "300", "--no-warps");
}

test("a moment of a hack opens with only its base, which is picked from an archive by its hash", ({ page }) => {
  addHack();
  return onSite(page, [], async (open) => {
    const state = await open("dim");
    await expect(page.locator(".rom-prompt")).toContainText("Wicklight (World), which this hack is made from");
    await give(page, "other.nes.gz", gzipSync(readFileSync(EFP)));
    await expect(page.getByRole("alert")).toContainText('This moment needs "Wicklight (World)"');
    await give(
      page,
      "set.7z",
      readFileSync(sevenZip({ "a.nes": readFileSync(EFP), "b.smc": Buffer.concat([Buffer.alloc(512), BASE]) })),
    );
    expect(await settled(page)).toBe(state);
    await page.reload();
    expect(await settled(page)).toBe(state);
  });
});

/** The path of a .7z of these files. */
function sevenZip(files) {
  mkdirSync(path("members"));
  for (const [name, bytes] of Object.entries(files)) writeFileSync(path(`members/${name}`), bytes);
  execFileSync("bsdtar", ["--format", "7zip", "-cf", path("set.7z"), "-C", path("members"), ...Object.keys(files)]);
  return path("set.7z");
}

test("a site without patches asks for the base, and then for the patch", ({ page }) => {
  addHack();
  return onSite(page, ["--no-patches"], async (open) => {
    const state = await open("dim");
    await give(page, "Dim.ips", IPS);
    await expect(page.getByRole("alert")).toContainText("choose Wicklight (World) first");
    await give(page, "base.sfc", BASE);
    await expect(page.locator(".rom-prompt")).toContainText("the patch Dim");
    await give(page, "cut.ips", IPS.subarray(0, 12));
    await expect(page.getByRole("alert")).toContainText("cut.ips: the patch is damaged: it is cut short");
    await give(page, "Dim.zip", zip("Dim.ips", IPS));
    expect(await settled(page)).toBe(state);
  });
});

test("each coprocessor replays to the native hash, and a saved game goes in and comes out", ({ page }) => {
  mkdirSync(path("roms"), { recursive: true });
  execFileSync("python3", ["-B", resolve(import.meta.dirname, "../chips/cartridges.py"), path("roms")]);
  const chips = ["super-fx", "cx4", "sdd1", "dsp", "sa1"];
  writeFileSync(path("sa1.srm"), Buffer.from(Array.from({ length: 8192 }, (_, at) => at % 251)));
  for (const chip of chips) {
    const save = chip === "sa1" ? ["--save", path("sa1.srm")] : [];
    run("crawl", path(`roms/${chip}.sfc`), "--strategy", "attract", "--frames", "90", ...save);
  }
  return onSite(page, [], async (open) => {
    for (const chip of chips) {
      const state = await open(chip);
      // The DSP's firmware is appended to its ROM.
      await give(page, `${chip}.sfc`, readFileSync(path(`roms/${chip}.sfc`)));
      expect(await settled(page), chip).toBe(state);
    }
    run("replay", new URL(page.url()).hash.match(/moment=([^&]+)/)[1], "--save-game", path("native.srm"));
    expect(readFileSync(await download(page, "Saved game"))).toEqual(readFileSync(path("native.srm")));
    await page.getByText("Show the link and citations").click();
    await expect(page.getByLabel("BibTeX")).toHaveValue(/saved game SHA-256/);
  });
});

test("the former NES core is downloaded only for a moment of revision 1", ({ page }) => {
  run("crawl", EFP, "--strategy", "attract", "--frames", "60", "--revision", "1");
  const cores = new Set();
  page.context().on("request", (request) => cores.add(request.url().match(/core-([a-z-]+)-\w+\.wasm/)?.[1]));
  return onSite(page, [], async (open) => {
    const state = await open("efp");
    await give(page, "efp.nes", readFileSync(EFP));
    expect(await settled(page)).toBe(state);
    expect([...cores].filter(Boolean)).toEqual(["former-nes"]);
  });
});
