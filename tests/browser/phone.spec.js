import { degrade } from "./support/screenshots.js";
import { button, expect, found, open, results, test } from "./support/visit.js";

test.use({ hasTouch: true, isMobile: true, viewport: { width: 390, height: 844 } });

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test("held sideways, it shows the game and the whole pad side by side, in full screen too", async ({
  page,
  library,
}) => {
  await page.setViewportSize({ width: 844, height: 390 });
  await open(page, library.playable()[0].id);
  const parts = page.locator(".screen canvas, [data-button]");
  const expectSideBySide = async () => {
    await expect(parts).toHaveCount(10);
    for (const part of await parts.all()) await expect(part).toBeInViewport({ ratio: 1 });
    const [screen, ...pad] = await Promise.all((await parts.all()).map((part) => part.boundingBox()));
    expect(screen.height).toBeGreaterThan(250);
    expect(pad.filter((key) => overlap(key, screen))).toEqual([]);
  };
  await expectSideBySide();
  await button(page, "Full screen").click();
  await expect(page.locator(":fullscreen[data-replay]")).toBeVisible();
  await expectSideBySide();
});

test("the answer to five pictures shows without scrolling, and the analogy's tray is a low strip", async ({
  page,
  library,
}) => {
  await page.goto("");
  const chooser = page.locator("input[data-query]");
  // With this, iOS greys out moment files.
  await expect(chooser).not.toHaveAttribute("accept");
  await expect(page.getByLabel("Photograph a screen")).toHaveAttribute("capture", "environment");
  await expect(page.getByText("Photograph a screen")).toBeVisible();
  const picture = await degrade(page, library.picture(library.deepest("demo").id));
  await chooser.setInputFiles(Array(5).fill(picture));
  await found(page);
  await expect(page.getByRole("img", { name: "Your picture" })).toHaveCount(5);
  await expect(results(page).first().locator("img")).toBeInViewport({ ratio: 1 });

  await page.setViewportSize({ width: 320, height: 568 });
  for (const place of [0, 1]) await button(page, "Use in an analogy").nth(place).click();
  await expect(page.getByText("Now pick C.")).toBeVisible();
  expect((await page.locator(".tray").boundingBox()).height).toBeLessThan(80);
});

test("sound that may start only at the end of a touch starts then", async ({ page, library }) => {
  await page.addInitScript(() => {
    AudioContext.prototype.resume = async () => (window.resumedBy = window.event?.type);
  });
  await open(page, library.playable()[0].id);
  await page.locator('[data-button="A"]').tap();
  await expect.poll(() => page.evaluate("window.resumedBy")).toBe("pointerup");
});

test("the dark colours do not need light-dark()", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await (await page.goto("")).text()).not.toContain("light-dark(");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(21, 19, 31)");
});
