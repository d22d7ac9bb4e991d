import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";

/** Opens every fold, then checks the page with axe in both colour schemes, and on a narrow phone. */
export async function audit(page) {
  for (const summary of await page.locator("details:not([open], .cards *) > summary").elementHandles())
    await summary.click();
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page }).setLegacyMode();
    // Only contrast depends on the colours.
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    expect(violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])).toEqual([]);
  }
  const window = page.viewportSize();
  await page.setViewportSize({ width: 340, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
  await page.setViewportSize(window);
}
