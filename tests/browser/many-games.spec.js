import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { DEMO, moments, required, serve } from "./support/command.js";
import { button, expect, test } from "./support/visit.js";

/** Where a LoROM cartridge has its title. */
const TITLE = 0x7fc0;

test("a long list of games has pages and a finder, and a long list of corpora folds", async ({ page }) => {
  const [roms, library, site] = ["roms", "library", "site"].map((name) => test.info().outputPath(name));
  mkdirSync(roms);
  const rom = readFileSync(join(DEMO, "demo.sfc"));
  for (let number = 10; number < 36; number++) {
    rom.write(String(number), TITLE);
    writeFileSync(join(roms, `Game ${number}.sfc`), rom);
  }
  moments(library, "add", roms, "--frames", "30");
  for (const seed of "12345") {
    moments(library, "crawl", join(roms, "Game 35.sfc"), "--strategy", "explore", "--frames", "30", "--seed", seed);
  }
  moments(library, "publish", site, "--app", required("MOMENTS_APP"));
  const corpora = new Set(moments(library, "list", "--game", "game-35").moments.map(({ corpus }) => corpus));

  const { url, stop } = await serve(site);
  try {
    const titles = page.locator(".game h2");
    await page.goto(`${url}#browse`);
    await expect(titles).toHaveCount(24);
    await button(page, "Later games").click();
    await expect(titles).toHaveText(["Game 34", "Game 35"]);
    await page.getByLabel("Find a game").fill("game 35");
    await expect(titles).toHaveText(["Game 35"]);

    const links = page.locator(".game").getByRole("link", { name: /moments?$/ });
    await expect(links).toHaveCount(4);
    await page.getByText(`${corpora.size - 4} more corpora`).click();
    await expect(links).toHaveCount(corpora.size);
    await page.close();
  } finally {
    await stop();
  }
});
