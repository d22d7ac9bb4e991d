// Changing a search, and coming back to it.
import { NES_TITLE } from "./support/publish.js";
import { degrade } from "./support/screenshots.js";
import { button, expect, found, heading, results, search, settled, test } from "./support/visit.js";

const cards = (page) => page.locator(".scenes > ul > li");
const scrollY = (page) => page.evaluate(() => Math.round(scrollY));

async function searchDemo(page, library, address = "") {
  await page.goto(address);
  return search(page, library.picture(library.deepest("demo").id));
}

async function reject(page, place) {
  const id = await results(cards(page).nth(place)).getAttribute("data-moment-id");
  await button(cards(page).nth(place), "Less like this").click();
  await expect(page.locator(`[data-moment-id="${id}"]`)).toHaveCount(0);
  return id;
}

test("a minus drops that card and leaves the match, unless it is the match", async ({ page, library }) => {
  const [match] = await searchDemo(page, library);
  const rejected = [];
  for (let round = 0; round < 2; round++) {
    rejected.push(await reject(page, 1));
    const ids = await found(page);
    expect([ids[0], ids.filter((id) => rejected.includes(id))]).toEqual([match, []]);
    await expect(heading(page)).toHaveText(/^Found it/);
  }
  // Every scene that shows the picture's place.
  while ((await heading(page).textContent()).startsWith("Found it")) {
    await reject(page, 0);
    await found(page);
  }
  await expect(heading(page)).toHaveText("Closest to your picture and your marks");
});

test("a choice of games and a filter are named when they hide the match, and can be lifted", async ({
  page,
  library,
}) => {
  await page.goto("");
  await page.getByText("Search in").click();
  await page.getByLabel(NES_TITLE).check();
  await search(page, library.picture(library.deepest("demo").id));
  await expect(page.getByText(`Searched only in ${NES_TITLE}.`)).toBeVisible();
  await expect(page.getByText("may not be on this site")).toHaveCount(0);
  await button(page, "Search all games").click();
  await expect(heading(page)).toHaveText(/^Found it/);

  await page.goto("#search&where=mode == 0");
  await found(page);
  await search(page, library.picture(library.deepest("efp").id));
  await expect(page.getByText("Searched only where mode == 0.")).toBeVisible();
  await button(page, "Remove the filter").click();
  await expect(heading(page)).toHaveText(/^Found it/);
});

test("a game area is typed at any speed, and after one that is too small", async ({ page, library }) => {
  await page.goto("");
  await page
    .locator("input[data-query]")
    .setInputFiles(await degrade(page, library.picture(library.deepest("demo").id)));
  await found(page);
  await page.getByText("Adjust the game area").click();
  const fields = page.locator(".area-fields input");
  const type = async (numbers, delay) => {
    await fields.first().selectText();
    for (const number of numbers) {
      await page.keyboard.type(String(number), { delay });
      await page.keyboard.press("Tab");
    }
    await expect(page).toHaveURL(new RegExp(`area=0\\D${numbers.join("\\D")}`));
    expect(await fields.evaluateAll((all) => all.map(({ value }) => Number(value)))).toEqual(numbers);
  };
  await type([300, 100, 2, 2], 0);
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(button(page, "Try again")).toHaveCount(0);
  await type([82, 1, 476, 358], 120);
  await expect(heading(page)).toHaveText(/^Found it/);

  await type([10, 10, 2, 2], 0);
  await page.reload();
  await expect(page.getByRole("alert")).toBeVisible();
  const picture = page.getByRole("img", { name: "Your picture" });
  await expect(picture).toHaveJSProperty("width", 640);
  const { x, y, width, height } = await picture.boundingBox();
  await page.mouse.move(x + width / 8, y + 1);
  await page.mouse.down();
  await page.mouse.move(x + (7 * width) / 8, y + height - 1);
  await page.mouse.up();
  await expect(heading(page)).toHaveText(/^Found it/);
});

test("more scenes take the focus, and Back finds them and an open scene as they were", async ({ page, library }) => {
  await page.goto(`#search&like=${library.deepest("demo").id}`);
  await found(page);
  await button(page, "Show more scenes").press("Enter");
  await expect(results(cards(page).nth(12))).toBeFocused();
  await page
    .getByText(/^\d+ more in this scene$/)
    .first()
    .click();
  await expect(page.locator(".tiles img").first()).toBeVisible();
  const [ids, last] = [await found(page), results(page).last()];
  await last.scrollIntoViewIfNeeded();
  const top = await scrollY(page);
  await last.dispatchEvent("click");
  await settled(page);
  await page.goBack();
  await expect(results(page)).toHaveCount(ids.length);
  await expect.poll(() => scrollY(page)).toBe(top);
});

test("Back undoes a change of games", async ({ page, library }) => {
  const ids = await searchDemo(page, library);
  await page.getByText("Search in").click();
  await page.getByLabel(NES_TITLE).check();
  await expect(heading(page)).toHaveText("No sure match");
  await page.goBack();
  await expect(heading(page)).toHaveText(/^Found it/);
  expect(await found(page)).toEqual(ids);
});

test("Back finds a map as it was zoomed", async ({ page, library }) => {
  await page.goto(`#browse=demo/${library.deepest("demo").corpus}`);
  const map = page.getByRole("application", { name: /^Map of the corpus/ });
  for (const key of ["+", "ArrowRight", "Enter"]) await map.press(key);
  await settled(page);
  await page.goBack();
  await expect(page.locator(".plot.zoomed")).toHaveCount(1);
});

test("a game's cover and the examples are bright, and no two examples are the same", async ({ page }) => {
  const levels = (pictures) =>
    pictures.evaluateAll((all) =>
      Promise.all(
        all.map(async (picture) => {
          await picture.decode();
          const context = new OffscreenCanvas(32, 32).getContext("2d");
          context.drawImage(picture, 0, 0, 32, 32);
          return Array.from(context.getImageData(0, 0, 32, 32).data.filter((_, index) => index % 4 < 3));
        }),
      ),
    );
  await page.goto("");
  await button(page, "Search with example 1").scrollIntoViewIfNeeded();
  const examples = await levels(page.locator(".example img"));
  await page.goto("#browse");
  await expect(page.locator(".game img")).toHaveCount(2);
  for (const picture of [...examples, ...(await levels(page.locator(".game img")))]) {
    expect(Math.max(...picture) - Math.min(...picture)).toBeGreaterThan(100);
  }
  const difference = (a, b) => a.reduce((sum, level, index) => sum + Math.abs(level - b[index]), 0) / a.length;
  examples.forEach((a, index) => examples.slice(0, index).forEach((b) => expect(difference(a, b)).toBeGreaterThan(4)));
});
