import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { NES_TITLE } from "./support/publish.js";
import { degrade, give } from "./support/screenshots.js";
import { button, expect, found, heading, open, play, resultIds, results, settled, test } from "./support/visit.js";

const png = (buffer, name = "frame.png") => ({ name, mimeType: "image/png", buffer });
const chooser = (page) => page.locator("input[data-query]");

test("an example gives results with a picture, game, time and score, which survive Back and reload", async ({
  page,
}) => {
  await page.goto("");
  await button(page, "Search with example 1").click();
  const ids = await found(page);
  await expect(results(page).first()).toContainText(/.+\d:\d\d\.\d\dscore [01]\.\d\d$/);
  await expect(results(page).first()).toHaveAttribute("title", ids[0]);
  await expect(results(page).first().locator("img")).toHaveJSProperty("naturalWidth", 256);

  await page.evaluate(() => scrollTo(0, 100));
  await results(page).first().click();
  await expect(page).toHaveURL(new RegExp(`#moment=${ids[0]}&state=[0-9a-f]{12}$`));
  await page.goBack();
  expect(await found(page)).toEqual(ids);
  await expect.poll(() => page.evaluate("scrollY")).toBe(100);
  await page.reload();
  expect(await found(page)).toEqual(ids);
});

test("a pasted picture is ranked as the command line ranks it, and a scene opens to its moments", async ({
  page,
  library,
}) => {
  await page.goto("#browse");
  await page.getByRole("link", { name: "Storage" }).focus();
  const screenshot = await degrade(page, library.picture(library.deepest("demo").id));
  const path = test.info().outputPath(screenshot.name);
  writeFileSync(path, screenshot.buffer);
  await give(page, "paste", screenshot);
  const ids = await found(page);
  expect(ids[0]).toBe(library.run("search", path).results[0].id);
  await expect(heading(page)).toHaveText(/^Found it/);

  const scene = page.getByText(/^\d+ more in this scene$/).first();
  const more = parseInt(await scene.textContent());
  await scene.click();
  await expect(results(page)).toHaveCount(ids.length + more);
});

test("the search keeps to the games and corpora that are chosen", async ({ page, library }) => {
  const moment = library.deepest("demo");
  await page.goto("");
  await page.getByText("Search in").click();
  await page.getByLabel(NES_TITLE).check();
  await chooser(page).setInputFiles(png(library.picture(moment.id)));
  expect((await found(page)).filter((id) => !id.startsWith("efp/"))).toEqual([]);
  await expect(heading(page)).toHaveText("No sure match");

  await page.getByText("Search in").click();
  await page.getByLabel(moment.corpus).check();
  await page.getByLabel(NES_TITLE).uncheck();
  await expect(heading(page)).toHaveText(/^Found it/);
  expect((await found(page)).filter((id) => !id.startsWith(`demo/${moment.corpus}/`))).toEqual([]);
});

test("the detected game area is shown, and can be drawn or typed", async ({ page, library }) => {
  await page.goto("");
  await chooser(page).setInputFiles(await degrade(page, library.picture(library.deepest("demo").id)));
  await found(page);
  await page.getByText("Adjust the game area").click();
  const side = async (name) => Number(await page.getByLabel(name, { exact: true }).inputValue());
  await expect.poll(async () => Math.abs((await side("Left")) - 80)).toBeLessThan(16);
  expect(Math.abs((await side("Width")) - 480)).toBeLessThan(32);

  const { x, y, width, height } = await page.getByRole("img", { name: "Your picture" }).boundingBox();
  await page.mouse.move(x + width / 4, y + height / 4);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.up();
  await expect.poll(async () => Math.abs((await side("Width")) - 160)).toBeLessThan(5);
  await page.getByLabel("Width").fill("9999");
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await side("Left")) + (await side("Width"))).toBe(640);
  await button(page, "Detect it again").click();
  await expect(page).not.toHaveURL(/area=/);
});

test("several pictures and an AVIF are searched with", async ({ page, library }) => {
  const picture = library.picture(library.deepest("demo").id);
  await page.goto("");
  for (const [files, count] of [
    [[png(picture), await degrade(page, picture)], 2],
    [join(import.meta.dirname, "support/demo.avif"), 1],
  ]) {
    await chooser(page).setInputFiles(files);
    await expect(page.getByRole("img", { name: "Your picture" })).toHaveCount(count);
    expect((await found(page))[0]).toMatch(/^demo\//);
  }
});

test("an empty, truncated or unrelated file gets a message with its name and the cause", async ({ page, library }) => {
  const picture = library.picture(library.deepest("demo").id);
  await page.goto("");
  for (const [file, message] of [
    [png(Buffer.alloc(0), "empty.png"), /empty\.png.*empty/],
    [png(picture.subarray(0, 300), "cut.png"), /cut\.png.*(truncated|cut short|damaged)/],
    [png(Buffer.from("Dear diary"), "<i>notes.png"), /<i>notes\.png.*not a/],
    [{ name: "broken.mp4", mimeType: "video/mp4", buffer: picture }, /broken\.mp4.*cannot play/],
  ]) {
    await chooser(page).setInputFiles(file);
    await expect(page.getByRole("alert").filter({ hasText: message })).toBeVisible();
    await expect(results(page)).toHaveCount(0);
  }
  await chooser(page).setInputFiles(png(picture));
  await found(page);
});

test("marks and analogies change the ranking", async ({ page, library }) => {
  await page.goto(`#search&like=${library.deepest("demo").id}`);
  const before = await found(page);
  // The cards get their buttons one after the other.
  await button(page, "More like this")
    .nth(before.length - 1)
    .click();
  await expect(page.getByRole("heading", { name: "More like" })).toBeVisible();
  await button(page, "Less like this").first().click();
  await expect(page).toHaveURL(new RegExp(`more=${before.at(-1)}&less=`));
  expect(await found(page)).not.toEqual(before);
  await button(page, "Remove the mark").last().click();
  await button(page, "Remove the mark").click();
  await expect.poll(() => resultIds(page)).toEqual(before);

  for (const index of [0, before.length - 1, 1]) await button(page, "Use in an analogy").nth(index).click();
  await expect(page).toHaveURL(new RegExp(`#search&analogy=${before[0]},${before.at(-1)},${before[1]},100$`));
  const strong = await found(page);
  await page.getByLabel("Strength").fill("0");
  await expect(page).toHaveURL(/,0$/);
  expect(await found(page)).not.toEqual(strong);
});

test("a search starts from an open moment, or from the running game", async ({ page, library }) => {
  const { id } = library.deepest("demo");
  await open(page, id);
  await button(page, "Find similar").click();
  await expect(page).toHaveURL(new RegExp(`#search&like=${id}$`));
  expect((await found(page))[0]).toMatch(/^demo\//);

  await page.goBack();
  await settled(page);
  await play(page, "ArrowLeft", 5);
  await button(page, "Find similar").click();
  await expect(page.getByRole("img", { name: "Your picture" })).toHaveJSProperty("width", 256);
  expect((await found(page))[0]).toMatch(/^demo\//);
});

test("the graph of score against time opens the moment at the time that is clicked", async ({ page, library }) => {
  const last = library.deepest("demo");
  await page.goto(`#search&like=${last.id}&in=demo/${last.corpus}`);
  const graph = page.getByRole("application", { name: /^Graph/ });
  const { width } = await graph.boundingBox();
  await graph.click({ position: { x: width * 0.97, y: 6 } });
  await settled(page);
  expect(Number(await page.locator("[data-frame]").getAttribute("data-frame"))).toBeGreaterThan(last.frame * 0.9);
});

test.describe(() => {
  test.use({ hasTouch: true, isMobile: true, viewport: { width: 390, height: 844 } });

  test("two fingers zoom a map, and open nothing", async ({ page }) => {
    await page.goto("#browse");
    const map = page.getByRole("application", { name: /^Map of the library/ });
    await map.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await map.boundingBox();
    const screen = await page.context().newCDPSession(page);
    const pinch = async (...spreads) => {
      for (const [step, spread] of spreads.entries()) {
        const touchPoints = [-1, 1].map((side, id) => ({ id, x: x + width / 2 + side * spread, y: y + height / 2 }));
        await screen.send("Input.dispatchTouchEvent", { type: step ? "touchMove" : "touchStart", touchPoints });
      }
      await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    await pinch(30, 60, 90);
    await expect(page.locator(".plot.zoomed")).toBeVisible();
    await pinch(120, 70, 20);
    await expect(page.locator(".plot.zoomed")).toHaveCount(0);
    expect(await page.evaluate(() => [location.hash, visualViewport.scale])).toEqual(["#browse", 1]);
  });
});

test("a library is browsed by map and tree, without the search worker", async ({ page, library }) => {
  const { corpus } = library.deepest("demo");
  const requested = [];
  page.context().on("request", (request) => requested.push(request.url()));
  await page.goto("#browse");
  await expect(page.getByRole("application", { name: /^Map of the library/ })).toBeVisible();
  await page.getByTitle(corpus).click();

  const map = page.getByRole("application", { name: /^Map of the corpus/ });
  const drawn = () => map.evaluate((canvas) => canvas.toDataURL());
  // A canvas has this width until it is drawn on.
  await expect(map).not.toHaveJSProperty("width", 300);
  const whole = await drawn();
  await map.press("+");
  await expect.poll(drawn).not.toBe(whole);

  const tree = page.getByRole("application", { name: /^Moment tree/ });
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "Enter"]) await tree.press(key);
  expect(await settled(page)).toBe(library.stateHash(`demo/${corpus}/2`));
  expect(requested.filter((url) => url.includes("search-worker"))).toEqual([]);
});
