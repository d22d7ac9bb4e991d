// What a release wrote must open in today's app: its site, its links, its moment files and its browser storage.
import { cpSync, existsSync, readFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";

import { moments, required, serve } from "./support/command.js";
import { openBlank, restore } from "./support/storage.js";
import { expect, results, settled, test } from "./support/visit.js";

const STORED = resolve(import.meta.dirname, "../stored");

const VERSIONS = readdirSync(STORED).filter((name) => /^v\d+$/.test(name));
const json = (path) => JSON.parse(readFileSync(path, "utf8"));
const recordedIn = (sample) => readFileSync(join(sample, "moments.jsonl"), "utf8").trim().split("\n").map(JSON.parse);

/** A version's folder holds what it changed, and is laid over those before it. */
const upTo = (version) => VERSIONS.slice(0, VERSIONS.indexOf(version) + 1);

/** Serves the site of these layers with today's app, and gives `visit` the sample's folder and its address. */
async function onSample(page, layers, visit) {
  const [sample, app] = [test.info().outputPath("sample"), required("MOMENTS_APP")];
  for (const layer of layers) cpSync(join(STORED, layer), sample, { recursive: true });
  cpSync(app, join(sample, "site"), { recursive: true, filter: (path) => path !== join(app, "data") });
  const { url, stop } = await serve(join(sample, "site"));
  try {
    await visit(sample, url);
    await page.close();
  } finally {
    await stop();
  }
}

for (const version of VERSIONS.filter((version) => existsSync(join(STORED, version, "site")))) {
  test(`what format ${version} stored opens in the same states`, ({ page }, info) =>
    onSample(page, upTo(version), async (sample, url) => {
      const [visit, recorded] = [json(join(sample, "visit.json")), recordedIn(sample)];
      const visitAnew = async (hash) => {
        await page.goto("about:blank");
        await page.goto(url + hash);
      };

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
    }));
}

test("a stored exhibit, atlas and collection open, with the collection's link and file", ({ page }) =>
  onSample(page, upTo("v7"), async (sample, url) => {
    const { link, state_hash, database, settings } = json(join(sample, "collection.json"));
    await openBlank(page, url);
    await restore(page, database, settings);
    await page.goto(`${url}#exhibit=first-steps`);
    await expect(page.locator(".note")).toHaveText(["The title.", "The woods."]);
    await expect(page.locator(".brand")).toHaveText("The Lantern Archive");
    await expect(page.locator(".brand img")).toHaveJSProperty("naturalWidth", 30);
    await page.goto(`${url}#atlas=wicklight`);
    await expect(page.locator(".atlas img").first()).toHaveJSProperty("naturalWidth", 256);
    await page.goto(`${url}#collection`);
    await expect(page.getByLabel("Note", { exact: true })).toHaveValue("To the right.");

    const drop = () => page.locator("input[data-query]").setInputFiles(join(sample, "walk.exhibit.toml"));
    for (const open of [() => page.goto(url + link), drop]) {
      await open();
      await expect(page.locator(".note")).toHaveText("To the right.");
      await page.locator(".figure").click();
      expect(await settled(page)).toBe(state_hash);
    }
  }));

test("a stored hack opens from its site's patch and base", ({ page }) =>
  onSample(page, ["v7/cartridges"], async (sample, url) => {
    const { id, state_hash } = recordedIn(sample).findLast(({ id }) => id.startsWith("dim/"));
    await page.goto(`${url}#moment=${id}`);
    expect(await settled(page)).toBe(state_hash);
  }));

test("a stored blend, its link and its moment file open in the same state", async ({ page }) => {
  const { recipe, link, state_hash } = json(join(STORED, "v6/stage.json"));
  await page.goto(recipe);
  await expect(page.getByRole("slider", { name: "Blend" })).toHaveValue("25");
  await page.goto(link);
  expect(await settled(page)).toBe(state_hash);
  await page.goto("#storage");
  await page.locator("input[data-query]").setInputFiles(join(STORED, "v6/stage.moment"));
  expect(await settled(page)).toBe(state_hash);
});
