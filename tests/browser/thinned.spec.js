import { required, serve } from "./support/command.js";
import { button, expect, results, settled, test } from "./support/visit.js";

test("a site without pictures and keyframes shows thumbnails, and replays from power-on", async ({ page, library }) => {
  const folder = test.info().outputPath("site");
  const publish = (size) => library.run("publish", folder, "--max-size", size, "--app", required("MOMENTS_APP"));
  let least;
  try {
    publish("1MB");
  } catch (refusal) {
    least = Number(refusal.message.match(/the site takes ([\d.]+) MB/)[1]);
  }
  // The refusal's figure is rounded.
  const { pictures, keyframes } = publish(`${Math.round(least * 1000) + 6}KB`);
  expect([pictures.kept, keyframes.kept]).toEqual([0, 0]);

  const { url, stop } = await serve(folder);
  try {
    await page.goto(`${url}#moment=${library.deepest("efp").id}`);
    await expect(page.locator("input[data-rom]")).toBeAttached();
    await expect(page.getByAltText("The picture of this moment")).toHaveJSProperty("naturalWidth", 64);
    await expect(page.locator(".neighbours img").first()).toHaveJSProperty("naturalWidth", 64);

    await page.goto(`${url}#moment=${library.deepest("demo").id}`);
    expect(await settled(page)).toBe(library.stateHash(library.deepest("demo").id));
    await button(page, "Find similar").click();
    await expect(results(page).first().locator("img")).toHaveJSProperty("naturalWidth", 64);
    await expect(page.getByText("Some pictures are missing")).toHaveCount(0);
    await page.close();
  } finally {
    await stop();
  }
});
