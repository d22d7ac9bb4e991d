// What a release wrote must open in today's app: its site, its links, its moment files and its browser storage.
import { cpSync, readFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";

import { moments, required, serve } from "./support/command.js";
import { openBlank, restore } from "./support/storage.js";
import { expect, results, settled, test } from "./support/visit.js";

const STORED = resolve(import.meta.dirname, "../stored");

const VERSIONS = readdirSync(STORED).filter((name) => /^v\d+$/.test(name));

for (const [place, version] of VERSIONS.entries()) {
  test(`what format ${version} stored opens in the same states`, async ({ page }, info) => {
    // A version's folder holds what it changed, and is laid over those before it.
    const sample = info.outputPath("sample");
    for (const layer of VERSIONS.slice(0, place + 1)) cpSync(join(STORED, layer), sample, { recursive: true });
    const read = (name) => readFileSync(join(sample, name), "utf8");
    const visit = JSON.parse(read("visit.json"));
    const recorded = read("moments.jsonl").trim().split("\n").map(JSON.parse);
    const [site, app] = [info.outputPath("site"), required("MOMENTS_APP")];
    cpSync(app, site, { recursive: true, filter: (path) => path !== join(app, "data") });
    cpSync(join(sample, "site"), site, { recursive: true });
    const { url, stop } = await serve(site);
    const visitAnew = async (hash) => {
      await page.goto("about:blank");
      await page.goto(url + hash);
    };

    try {
      await openBlank(page, url);
      await restore(page, visit.database);
      await visitAnew("#storage");
      await page.locator(".saved a", { hasText: "saved" }).first().click();
      expect(await settled(page)).toBe(visit.state_hash);

      // The site lacks this game's ROM, which the browser has kept.
      const nes = recorded.findLast(({ id }) => id.startsWith("backdrop/"));
      await visitAnew(`#moment=${nes.id}`);
      expect(await settled(page)).toBe(nes.state_hash);

      await visitAnew(visit.link.replace("wicklight/", "demo/"));
      expect(await settled(page)).toBe(visit.state_hash);

      await visitAnew("");
      await page.locator("input[data-query]").setInputFiles(join(sample, "played.moment"));
      expect(await settled(page)).toBe(visit.state_hash);

      const [picture, wanted] = [info.outputPath("query.png"), recorded.findLast(({ id }) => id.includes("/explore-"))];
      moments(join(sample, "library"), "replay", wanted.id, "--png", picture);
      await visitAnew("");
      await page.locator("input[data-query]").setInputFiles(picture);
      await expect(results(page).first()).toHaveAttribute("data-moment-id", wanted.id);
      await page.close();
    } finally {
      await stop();
    }
  });
}

test("a stored blend, its link and its moment file open in the same state", async ({ page }) => {
  const { recipe, link, state_hash } = JSON.parse(readFileSync(join(STORED, "v6/stage.json"), "utf8"));
  await page.goto(recipe);
  await expect(page.getByRole("slider", { name: "Blend" })).toHaveValue("25");
  await page.goto(link);
  expect(await settled(page)).toBe(state_hash);
  await page.goto("#storage");
  await page.locator("input[data-query]").setInputFiles(join(STORED, "v6/stage.moment"));
  expect(await settled(page)).toBe(state_hash);
});
