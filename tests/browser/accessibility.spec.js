import { audit } from "./support/audit.js";
import { button, expect, play, results, settled, test } from "./support/visit.js";

test("axe finds no violation on any page, light or dark, and each fits a narrow phone", async ({ page, library }) => {
  const demo = library.deepest("demo");
  await page.goto("");
  await expect(button(page, "Search with example 1")).toBeVisible();
  await audit(page);
  await button(page, "Search with example 1").click();
  await expect(results(page).first()).toBeVisible();
  await audit(page);

  await page.goto("about:blank");
  await page.goto(`#moment=${demo.id}`);
  await settled(page);
  await play(page, "ArrowLeft", 3);
  await audit(page);
  for (const [fragment, ready] of [
    [`moment=${library.deepest("efp").id}`, "input[data-rom]"],
    ["browse", ".plot"],
    [`browse=demo/${demo.corpus}`, ".plot.tree"],
    ["storage", ".saved"],
  ]) {
    await page.goto(`#${fragment}`);
    await page.locator(ready).waitFor();
    await audit(page);
  }
});

test("the keyboard alone leads from the results into the game, and out again", async ({ page, library }) => {
  const tabTo = async (selector) => {
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
      expect(presses).toBeLessThan(24);
      await page.keyboard.press("Tab");
    }
  };
  await page.goto(`#search&like=${library.deepest("demo").id}&in=demo`);
  await expect(results(page).first()).toBeVisible();
  await tabTo("[data-moment-id]");
  await page.keyboard.press("Enter");
  await settled(page);
  await expect(page.locator(".screen canvas")).toBeFocused();
  await page.keyboard.press("KeyZ");
  await expect(page.getByText("Recording", { exact: true })).toBeVisible();
  await tabTo(".about button");
  await settled(page);
});
