// Blending levels, playing them, and keeping what was made.
import { readFileSync } from "node:fs";

import { audit } from "./support/audit.js";
import { moments } from "./support/command.js";
import { button, download, expect, frame, play, player, settled, test } from "./support/visit.js";

const end = (page, side) => page.getByRole("group", { name: `${side} end` });
const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const command = (...args) => moments(test.info().outputPath("library"), ...args);

const STEPS = ["-".repeat(32), "-----------oo-------------------", "--------XXXXXXX-------E---------"]
  .concat(Array(3).fill("XXXXX--XXXXXXXXXX--XXXXXXXXXXXXX"))
  .join("\r\n");

/** Waits for the level of the present recipe, and gives its rows. */
async function level(page) {
  await expect(page.locator('[data-blend$="playable"]')).toBeVisible();
  return readFileSync(await download(page, "Level file"), "utf8")
    .trim()
    .split("\n");
}

test("a blend is played, and its link and its cartridge give the same state", async ({ page, browser }) => {
  await page.goto("");
  await page.getByRole("link", { name: "Blend" }).click();
  const middle = await level(page);
  await end(page, "Left").getByRole("combobox").selectOption("Super Mario Bros.");
  await page.getByRole("slider", { name: "Blend" }).fill("25");
  await page.getByLabel("Length").selectOption("96 tiles");
  const blended = await level(page);
  expect(blended.map((row) => row.length)).toEqual(Array(15).fill(96));
  expect(blended.map((row) => row.slice(0, 32))).not.toEqual(middle);
  await expect(page.locator('[data-blend="playable"]')).toBeVisible();
  await expect(page.getByText("3.8 tiles high, 8 long")).toBeVisible();
  const cartridge = await download(page, "Cartridge (.sfc)");

  await button(page, "Play").click();
  const start = await settled(page);
  expect(command("run", cartridge, "--frames", String(await frame(page))).state_hash).toBe(start);
  const played = await play(page, "ArrowRight", 60);
  expect(played).not.toBe(start);
  expect(readFileSync(await download(page, "Cartridge (.sfc)"))).toEqual(readFileSync(cartridge));
  expect(command("run", cartridge, "--movie", await download(page, "Movie (.bk2)")).state_hash).toBe(played);
  const momentFile = await download(page, "Moment file");

  // Another visitor has neither the cartridge nor any need of the model.
  const [other, requests] = [await browser.newPage({ serviceWorkers: "block" }), []];
  other.on("request", (request) => requests.push(request.url()));
  await other.goto(page.url());
  expect(await settled(other)).toBe(played);
  expect(requests.filter((url) => /blend-|search-worker/.test(url))).toEqual([]);
  await other.goto(page.url().split("#")[0] + "#storage");
  await other.locator("input[data-query]").setInputFiles(momentFile);
  expect(await settled(other)).toBe(played);
  await other.close();

  await page.goBack();
  await page.goBack();
  expect(await level(page)).toEqual(blended);
  await page.goto("#storage");
  await page.reload();
  await page.locator(".saved a").first().click();
  expect(await settled(page)).toBe(played);
});

test("a level is dropped and painted, and outlasts undoing and reloading", async ({ page }) => {
  await page.goto("#blend");
  await level(page);
  await page.locator("input[data-query]").setInputFiles(file("steps.txt", STEPS));
  await expect(end(page, "Right").getByRole("combobox")).toHaveValue("Your own level");
  await page.getByRole("slider", { name: "Blend" }).fill("100");
  expect((await level(page))[12]).toMatch(/^X{5}[-P]{2}X{10}/);

  const canvas = end(page, "Right").getByRole("application");
  const { width, height } = await canvas.boundingBox();
  await button(page, "Door").click();
  await canvas.click({ position: { x: (2.5 * width) / 32, y: (1.5 * height) / 15 } });
  for (const key of ["ArrowRight", "Q", "ArrowRight", "Space"]) await page.keyboard.press(key);
  expect((await level(page))[1].slice(0, 6)).toBe("--$Q$-");
  await audit(page);

  await end(page, "Right").getByRole("combobox").selectOption("Room: Gear Hall");
  expect((await level(page))[1]).toMatch(/^X{48}/);
  await button(page, "Undo").click();
  await button(page, "Undo").click();
  await page.reload();
  expect((await level(page))[1].slice(0, 6)).toBe("--$Q--");
});

test("quick changes end in the level of the last recipe, and games can be weighed", async ({ page, context }) => {
  await page.goto("#blend");
  const first = await level(page);
  await end(page, "Left").getByText("Weigh the games").click();
  await end(page, "Left").getByRole("slider", { name: "The Lost Levels" }).fill("60");
  await expect(end(page, "Left").getByRole("combobox")).toHaveValue("Several games");
  await page.getByRole("slider", { name: "Blend" }).focus();
  for (let step = 0; step < 20; step++) await page.keyboard.press("ArrowLeft");
  await button(page, "New sample").dblclick();
  const last = await level(page);
  expect(last).not.toEqual(first);
  const second = await context.newPage();
  await second.goto(page.url());
  expect(await level(second)).toEqual(last);
});

test("a bad level or link is explained, and changes nothing", async ({ page }) => {
  await page.goto("#blend");
  const before = await level(page);
  const chooser = end(page, "Left").locator("input[type=file]");
  for (const [text, cause] of [
    ["---\n--\nXXX", "<b>.txt: line 2 has 2 tiles, but line 1 has 3."],
    ["---\n-?-", "line 2, column 2: '?' is not one of the symbols"],
    ["-".repeat(2 << 20), "may have at most 1024 KB"],
  ]) {
    await chooser.setInputFiles(file("<b>.txt", text));
    await expect(page.getByRole("alert")).toContainText(cause);
  }
  expect(await level(page)).toEqual(before);

  await button(page, "Play").click();
  await settled(page);
  await page.goto(page.url().replace(/stage:(.{30})..../, "stage:$1"));
  await expect(player(page)).toHaveAttribute("data-replay", "failed");
  await expect(player(page)).toContainText("the stage is damaged");
});
