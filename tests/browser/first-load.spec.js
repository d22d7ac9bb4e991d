// What a first visit downloads, and what it can do before the catalog has come.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { EFP, moments, required, serve } from "./support/command.js";
import { give } from "./support/screenshots.js";
import { button, expect, heading, player, results, settled, test } from "./support/visit.js";

// Requests are held back here, and a service worker would stand in between.
test.use({ serviceWorkers: "block" });

const MAX_FIRST_LOAD = 400_000;
const MAX_FIRST_RESULT = 4_000_000;
const GAMES = 750;
const CATALOG = "data/catalog.bin";
const WAITING = "Loading the list of games…";

const png = (buffer) => ({ name: "frame.png", mimeType: "image/png", buffer });

/** Gives a set that gathers the names of the site's files as they are asked for. */
function recordRequests(context, url) {
  const names = new Set();
  context.on("request", (request) => {
    if (request.url().startsWith(url)) names.add(request.url().slice(url.length).split(/[#?]/)[0] || "index.html");
  });
  return names;
}

/** What a host that compresses would send of these files. */
const gzipped = (site, names) =>
  [...names].reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length, 0);

/** Holds back the answers to these requests, and gives the function that lets them through. */
async function holdBack(context, pattern) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await context.route(pattern, (route) => released.then(() => route.continue()));
  return release;
}

async function expectInteractive(page) {
  await expect(heading(page)).toContainText("Find the moment");
  await expect(page.locator("#splash")).toBeHidden();
  await expect(page.locator("input[data-query]")).toBeAttached();
}

test("the demo's first load is under 400 KB, and its first result under 4 MB", async ({ page, context }) => {
  const site = required("MOMENTS_APP");
  const { url, stop } = await serve(site);
  try {
    const names = recordRequests(context, url);
    const release = await holdBack(context, `**/${CATALOG}`);
    await page.goto(url);
    await expectInteractive(page);
    expect(gzipped(site, new Set([...names, CATALOG]))).toBeLessThan(MAX_FIRST_LOAD);

    release();
    // The worker asks for more as it gives its first answer. A file that the answer does not wait for is left out.
    const [first, needed] = [page.locator(".scenes a").first(), new Set([...names, CATALOG])];
    const appearsSoon = () =>
      first.waitFor({ timeout: 1500 }).then(
        () => true,
        () => false,
      );
    await context.route("**/data/*", async (route) => {
      if (await appearsSoon()) return;
      needed.add(route.request().url().slice(url.length));
      await route.continue();
    });
    await button(page, "Search with example 1").click();
    await first.waitFor();
    const untilFirstResult = [...names].filter((name) => needed.has(name) || !name.startsWith("data/"));
    expect(gzipped(site, untilFirstResult)).toBeLessThan(MAX_FIRST_RESULT);
    const programs = untilFirstResult.filter((name) => name.endsWith(".wasm"));
    expect(programs.map((name) => name.replace(/-\w+\.wasm$/, ""))).toEqual(["page", "search-worker", "search-panels"]);
    await page.close();
  } finally {
    await stop();
  }
});

test(`with ${GAMES} games the first load is no larger, and the page works before the catalog has come`, async ({
  page,
  context,
  library,
}) => {
  test.slow();
  const [roms, large, site] = ["roms", "library", "site"].map((name) => test.info().outputPath(name));
  mkdirSync(roms);
  const rom = readFileSync(EFP);
  for (let number = 0; number < GAMES; number++) {
    // The address of an interrupt that this game never has.
    rom.writeUInt16LE(number, rom.length - 2);
    writeFileSync(join(roms, `Game ${number}.nes`), rom);
  }
  moments(large, "add", roms, "--frames", "1");
  moments(large, "publish", site, "--app", required("MOMENTS_APP"));

  const { url, stop } = await serve(site);
  try {
    const names = recordRequests(context, url);
    const release = await holdBack(context, `**/${CATALOG}`);
    await page.goto(url);
    await expectInteractive(page);
    await expect(page.getByText(WAITING, { exact: true }).first()).toBeVisible();
    const arrived = [...names].filter((name) => name !== CATALOG);
    expect(gzipped(site, arrived)).toBeLessThan(MAX_FIRST_LOAD);

    const waiting = page.getByRole("progressbar", { name: WAITING });
    await page.getByRole("link", { name: "Browse" }).click();
    await expect(heading(page)).toHaveText("Browse");
    await expect(waiting).toBeVisible();
    await give(page, "paste", png(library.picture(library.deepest("efp").id)));
    await expect(heading(page)).toHaveText("Searching…");
    await expect(page.getByRole("img", { name: "Your picture" })).toHaveJSProperty("width", 256);
    await expect(waiting).toBeVisible();

    release();
    await expect(results(page).first()).toHaveAttribute("data-moment-id", /^game-\d+\//);
    await page.getByRole("link", { name: "First page Moments" }).click();
    await expect(page.getByText(`from ${GAMES} games`)).toBeVisible();
    await page.close();
  } finally {
    await stop();
  }
});

test("the catalog is asked for only when the page's own files have come", async ({ page, context }) => {
  const names = recordRequests(context, process.env.TEST_URL);
  const release = await holdBack(context, /page-\w+\.wasm$/);
  await page.goto("", { waitUntil: "commit" });
  // The page's script takes this away once it runs.
  await expect(page.locator("#splash")).toBeVisible();
  await expect(page.locator("#fonts")).toHaveCount(0);
  expect(names).not.toContain(CATALOG);
  release();
  await expect(button(page, "Search with example 1")).toBeVisible();
});

test("moments that are opened before the catalog has come wait for it, and the last one wins", async ({
  page,
  context,
  library,
}) => {
  const release = await holdBack(context, `**/${CATALOG}`);
  const [left, wanted] = [library.deepest("efp").id, library.deepest("demo").id];
  await page.goto(`#moment=${left}`);
  await expect(player(page).getByRole("progressbar", { name: WAITING })).toBeVisible();
  await page.goto(`#moment=${wanted}`);
  await expect(player(page)).toHaveAttribute("data-replay", "loading");
  release();
  expect(await settled(page)).toBe(library.stateHash(wanted));
});
