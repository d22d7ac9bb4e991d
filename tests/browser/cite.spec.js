import { readFileSync } from "node:fs";
import { join } from "node:path";

import { DEMO, EFP, required, serve } from "./support/command.js";
import { NES_TITLE } from "./support/publish.js";
import { button, download, expect, open, play, player, settled, test } from "./support/visit.js";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

async function copy(page, form) {
  await button(page, form).click();
  await expect(page.getByText(`${form} copied.`)).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

test("a state that was played to has a link, which Back, reload and a new visit follow", async ({ page, library }) => {
  const opened = await open(page, library.deepest("demo").id);
  const played = await play(page, "ArrowLeft", 15);
  const link = await copy(page, "Link");
  expect(link).toBe(page.url());
  expect(link).toContain(`&state=${played.slice(0, 12)}&play=`);

  await page.reload();
  expect(await settled(page)).toBe(played);
  await page.goBack();
  await expect(player(page)).toHaveAttribute("data-state-hash", opened);

  await page.goto(link.replace(/state=\w+/, "state=000000000000"));
  await expect(page.getByRole("alert")).toContainText("not exact");
  await expect(player(page)).toHaveAttribute("data-replay", "failed");
});

test("a reader without the ROM gets the picture, facts, citations and neighbours, and no model", async ({
  page,
  library,
}) => {
  const moment = library.deepest("efp");
  const { state_hash, dump_sha256, core, revision } = library.run("replay", moment.id);
  const requested = [];
  page.context().on("request", (request) => requested.push(request.url()));
  await page.goto(`#moment=${moment.id}`);
  await expect(page.getByAltText("The picture of this moment")).toHaveJSProperty("naturalWidth", 256);
  await expect(page.locator(`.neighbours a[href="#moment=${moment.parent}"]`)).toBeVisible();

  const link = `${process.env.TEST_URL}#moment=${moment.id}&state=${state_hash.slice(0, 12)}`;
  const proof = `State ${state_hash}; ROM SHA-256 ${dump_sha256}; core ${core}, revision ${revision}`;
  const note = `Reached by an automatic crawl (explore, seed 0). ${proof}`;
  expect(await copy(page, "Citation")).toContain(
    `${NES_TITLE} (NES), moment ${moment.id}, frame ${moment.frame}. ${note}. ${link}`,
  );
  expect(await copy(page, "BibTeX")).toContain(`note = {${note}},\n  url = {${link}},`);
  expect(readFileSync(await download(page, "Moment file")).length).toBeLessThan(50_000);
  // Only the search worker asks for the model.
  expect(requested.filter((url) => url.includes("search-worker"))).toEqual([]);
});

test("the embed code shows the player alone", async ({ page, library }) => {
  const state = await open(page, library.deepest("demo").id);
  const html = await copy(page, "Embed");
  // A page without an icon makes the browser ask for /favicon.ico, which is a console error.
  const body = `<link rel="icon" href="data:,">${html}`;
  await page.route("**/article.html", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("../article.html");
  const embedded = page.frameLocator("iframe");
  await expect(embedded.locator('[data-replay="exact"]')).toHaveAttribute("data-state-hash", state);
  await expect(embedded.getByRole("navigation")).toBeHidden();
});

test("a moment file opens on a site that has never heard of its game", async ({ page, library }) => {
  await open(page, library.deepest("demo").id);
  const state = await play(page, "ArrowLeft", 10);
  const file = await download(page, "Moment file");

  await page.goto("");
  await page
    .locator("input[data-query]")
    .setInputFiles({ name: "cut.moment", mimeType: "", buffer: readFileSync(file).subarray(0, 99) });
  await expect(page.getByRole("alert")).toHaveText(/cut\.moment: .*damaged/);

  const folder = test.info().outputPath("site");
  library.run("publish", folder, "--only", "efp", "--app", required("MOMENTS_APP"));
  const other = await serve(folder);
  try {
    await page.goto(other.url);
    await page.locator("input[data-query]").setInputFiles(file);
    await expect(page.getByAltText("The picture of this moment")).toHaveJSProperty("naturalWidth", 256);
    await page.locator("input[data-rom]").setInputFiles(EFP);
    await expect(page.getByRole("alert")).toContainText('needs "demo"');
    await page.locator("input[data-rom]").setInputFiles(join(DEMO, "demo.sfc"));
    expect(await settled(page)).toBe(state);
    await page.close();
  } finally {
    await other.stop();
  }
});

test("a wrong link says what is wrong with it", async ({ page, library }) => {
  const { id, corpus } = library.deepest("demo");
  for (const [fragment, message] of [
    [`moment=${id}&state=0123`, "The link cites state 0123, but"],
    [`moment=demo/${corpus}/999999`, "no moment"],
    ["moment=lost/explore-0/1", 'no game called "lost"'],
    [`moment=${id}&play=AAAA`, '"play" part is damaged'],
    ["search&pictures=1", "pictures are not in this browser"],
    ["<b>", 'no page called "<b>"'],
  ]) {
    await page.goto(`#${fragment}`);
    await expect(page.getByRole("alert")).toContainText(message);
  }
});
