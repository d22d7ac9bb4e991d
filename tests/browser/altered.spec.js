// A state that was reached by writing to RAM says so wherever it is shown or cited, and a ROM goes by its file's hash.
import { createHash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { DEMO, EFP, moments, required, serve } from "./support/command.js";
import { button, expect, play, results, settled, test } from "./support/visit.js";

const RELEASED = resolve(import.meta.dirname, "../stored/v1");
/** The moment that the sample's sweep starts from, and the first that it wrote to. */
const [START, SWEPT] = [1, 2].map((number) => `wicklight/sweep-715f616f01/${number}`);
const NOTE = "Altered by writing to RAM.";

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const mark = (within) => within.getByText("Altered", { exact: true });

async function citation(page) {
  await page.getByText("Show the link and citations").click();
  return page.getByRole("textbox", { name: "Citation" }).inputValue();
}

// A released site does not list its altered moments, so there the trees have to tell.
for (const edition of ["released", "republished"]) {
  test(`a ${edition} site marks altered moments and all play from them`, async ({ page }, info) => {
    const [sample, app, picture] = [info.outputPath("sample"), required("MOMENTS_APP"), info.outputPath("query.png")];
    const [site, library] = [join(sample, "site"), join(sample, "library")];
    cpSync(RELEASED, sample, { recursive: true });
    if (edition === "released") cpSync(app, site, { recursive: true, filter: (path) => path !== join(app, "data") });
    else moments(library, "publish", site, "--app", app);
    moments(library, "replay", SWEPT, "--png", picture);
    const { url, stop } = await serve(site);
    try {
      await page.goto(url);
      await page.locator("input[data-query]").setInputFiles(picture);
      await expect(results(page).first()).toHaveAttribute("data-moment-id", SWEPT);
      await expect(mark(results(page).first())).toBeVisible();
      await expect(mark(page.locator('[data-moment-id*="/explore-"]'))).toHaveCount(0);

      await page.goto(`${url}#moment=${START}`);
      await settled(page);
      await expect(mark(page.locator(`.neighbours a[href="#moment=${SWEPT}"]`))).toBeVisible();
      await expect(page.getByText(NOTE)).toHaveCount(0);
      const unaltered = await citation(page);
      expect(unaltered).not.toContain("altered");
      expect(unaltered).toContain(`ROM SHA-256 ${sha256(readFileSync(join(DEMO, "demo.sfc")))};`);

      await page.goto(`${url}#moment=${SWEPT}`);
      await expect(page.getByText(NOTE)).toBeVisible();
      await settled(page);
      await play(page, "ArrowRight", 5);
      await expect(page.getByText(NOTE)).toBeVisible();
      expect(await citation(page)).toMatch(
        /frames after moment .*, altered by writing to RAM\. Reached by .*further play\. State/,
      );
      await button(page, "Save this state").click();
      await expect(mark(page.locator(".saved a").first())).toBeVisible();
      await page.close();
    } finally {
      await stop();
    }
  });
}

test("a refusal gives the hashes that sha256sum gives", async ({ page, library }) => {
  const rom = readFileSync(EFP);
  const buffer = Buffer.from(rom).fill(~rom[100], 100, 101);
  await page.goto(`#moment=${library.deepest("efp").id}`);
  await page.locator("input[data-rom]").setInputFiles({ name: "later.nes", mimeType: "", buffer });
  const [needed, given] = [rom, buffer].map((file) => sha256(file).slice(0, 12));
  await expect(page.getByText(`whose SHA-256 begins ${needed}; that of your file begins ${given}.`)).toBeVisible();
});
