// The Game Boy Advance, with a small program of our own.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { moments, required, serve } from "./support/command.js";
import { button, download, expect, frame, play, player, search, settled, test, variable } from "./support/visit.js";

const ROVER = resolve(import.meta.dirname, "../gba/rover.gba");
const PROFILE = "redistributable = true\n[variables.x]\naddress = 0x03000010\nwidth = 16\n";

/** Publishes Rover, padded so that the site has its ROM in two parts, and visits that site. */
async function withRover(page, options, visit) {
  const path = (name) => test.info().outputPath(name);
  const run = (...args) => moments(path("library"), ...args);
  writeFileSync(path("rover.gba"), Buffer.concat([readFileSync(ROVER), Buffer.alloc(9 << 20, 0xff)]));
  writeFileSync(path("rover.toml"), PROFILE);
  run("add", path("rover.gba"), "--frames", "2000", "--no-warps", ...options);
  run("publish", path("site"), "--app", required("MOMENTS_APP"));
  const { id } = run("list").moments.reduce((a, b) => (b.frame > a.frame ? b : a));
  const state = run("replay", id, "--png", path("frame.png")).state_hash;
  const { url, stop } = await serve(path("site"));
  try {
    await visit({ url, id, state, run, folder: path("") });
    await page.close();
  } finally {
    await stop();
  }
}

test("a GBA moment is found, replays to the native hash, and plays on", ({ page }) =>
  withRover(page, [], async ({ url, id, state, run, folder }) => {
    await page.goto(url);
    expect((await search(page, readFileSync(join(folder, "frame.png"))))[0]).toMatch(/^rover\//);
    await page.goto(`${url}#moment=${id}`);
    expect(await settled(page)).toBe(state);
    const { width, height } = await page.locator(".screen canvas").boundingBox();
    expect(width / height).toBeCloseTo(1.5, 1);

    const before = Number.parseInt(await variable(page, "x").textContent());
    const played = await play(page, "ArrowRight", 20);
    expect(Number.parseInt(await variable(page, "x").textContent())).toBeGreaterThan(before);
    const movie = await download(page, "Movie (.bk2)");
    const frames = String(await frame(page));
    expect(run("run", join(folder, "rover.gba"), "--movie", movie, "--frames", frames).state_hash).toBe(played);

    const buttons = await page.locator("[data-button]").evaluateAll((all) => all.map((of) => of.dataset.button));
    expect(buttons).toEqual(expect.arrayContaining(["A", "B", "L", "R"]));
    expect(buttons).not.toContain("X");
  }));

test("a moment that was crawled with a BIOS asks for that, once", async ({ page }) => {
  // It starts the cartridge, and returns from each call at once.
  const bios = Buffer.alloc(16 << 10);
  [0xe3a0f302, 0xe1b0f00e, 0xe1b0f00e].forEach((word, at) => bios.writeUInt32LE(word, at * 4));
  const file = test.info().outputPath("gba_bios.bin");
  writeFileSync(file, bios);
  await withRover(page, ["--firmware", file], async ({ url, id, state }) => {
    await page.goto(`${url}#moment=${id}`);
    await expect(player(page)).toHaveAttribute("data-replay", "needs-rom");
    await expect(page.locator(".rom-prompt")).toContainText("the GBA BIOS");
    const chooser = page.locator("input[data-rom]");
    await chooser.setInputFiles({ name: "other.bin", mimeType: "", buffer: Buffer.alloc(16 << 10, 1) });
    await expect(page.getByRole("alert")).toContainText("other.bin is neither a ROM nor the GBA BIOS");
    await chooser.setInputFiles(file);
    expect(await settled(page)).toBe(state);
    await page.reload();
    expect(await settled(page)).toBe(state);
    await page.goto(`${url}#storage`);
    await expect(page.getByText("Firmware", { exact: true })).toBeVisible();
    await expect(button(page, "Remove")).toHaveCount(1);
  });
});
