import { cpSync } from "node:fs";
import { join } from "node:path";

import { EFP } from "./support/command.js";
import { cacheKinds, download, gameRow, keep, keepDemo, test } from "./support/host.js";
import { button, expect, heading, player, results, search, settled } from "./support/visit.js";

const DATA = /^data\/[0-9a-f]{32}\.bin$/;
const UNREACHABLE = /Failed to load resource/;

const cacheNames = (page) => page.evaluate(() => caches.keys());

test("a kept game is searched, replayed and opened in the lab with the server gone", async ({
  page,
  site,
  library,
}) => {
  const moment = library.deepest("demo");
  await keepDemo(page, site.url);
  await page.goto("about:blank");
  await site.stop();

  await page.goto(site.url);
  const picture = { name: "frame.png", mimeType: "image/png", buffer: library.picture(moment.id) };
  await page.locator("input[data-query]").setInputFiles(picture);
  const id = await results(page).first().getAttribute("data-moment-id");
  await results(page).first().click();
  expect(await settled(page)).toBe(library.stateHash(id));
  await button(page, "Memory lab").click();
  await button(page, "I cannot tell its value").click();
  await expect(page.getByText("131,072 addresses fit")).toBeVisible();

  await page.getByRole("link", { name: "Storage" }).click();
  await button(page, "Stop keeping").click();
  await expect.poll(() => cacheNames(page)).toEqual([expect.stringContaining(" shell ")]);
});

test("evicted files are noticed, and fetched again", async ({ page, site }) => {
  await keepDemo(page, site.url);
  await page.evaluate(() => caches.delete("moments /sub/path/ kept 1"));
  await page.reload();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("The browser has removed files");
  await button(page, "Update").click();
  await expect.poll(() => cacheKinds(page)).toEqual(["kept", "shell"]);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a browser that clears all of the site's storage is noticed, once", async ({ page, context, library }) => {
  await page.goto(`#moment=${library.deepest("efp").id}`);
  await expect(player(page)).toHaveAttribute("data-replay", "needs-rom");
  expect(await context.cookies()).toEqual([]);
  await page.locator("input[data-rom]").setInputFiles(EFP);
  await expect.poll(async () => (await context.cookies()).length).toBe(1);
  await page.goto("about:blank");
  const session = await context.newCDPSession(page);
  await session.send("Storage.clearDataForOrigin", {
    origin: new URL(process.env.TEST_URL).origin,
    storageTypes: "indexeddb,cache_storage,service_workers,local_storage",
  });

  await page.goto("#storage");
  await expect(page.getByRole("alert")).toContainText("The browser has cleared this site's storage");
  expect(await context.cookies()).toEqual([]);
});

test("two sites on one origin keep apart", async ({ page, site, library }) => {
  cpSync(process.env.TEST_SITE, join(site.folder, "inner"), { recursive: true });
  const fragment = `#moment=${library.deepest("efp").id}`;
  await page.goto(site.url + fragment);
  await page.locator("input[data-rom]").setInputFiles(EFP);
  await settled(page);
  await keepDemo(page, site.url);

  await page.goto(`${site.url}inner/index.html${fragment}`);
  await expect(player(page)).toHaveAttribute("data-replay", "needs-rom");
  await page.getByRole("link", { name: "Storage" }).click();
  await expect(button(page, "Keep offline")).toHaveCount(2);
  await expect.poll(async () => (await cacheNames(page)).length).toBe(3);
});

test("the app can be installed", async ({ page, context }) => {
  await page.goto("");
  const { errors, data } = await (await context.newCDPSession(page)).send("Page.getAppManifest");
  expect(errors).toEqual([]);
  for (const { src } of JSON.parse(data).icons) await expect(await page.request.get(src)).toBeOK();
  expect(await page.evaluate(async () => (await navigator.serviceWorker.ready).scope)).toBe(process.env.TEST_URL);
});

/** Opens a moment of the demo in a new visit, with the server gone. */
async function expectToReplayOffline(page, site, library, name = "") {
  const { id } = library.deepest("demo");
  await page.goto("about:blank");
  await site.stop();
  await page.goto(`${site.url}${name}#moment=${id}`);
  expect(await settled(page)).toBe(library.stateHash(id));
}

test("a program that comes at half its length is not kept, and nothing of the download stays", async ({
  page,
  site,
  library,
}) => {
  for (const program of [/^lab-panel-\w+\.js$/, /^core-snes-\w+\.wasm$/]) {
    site.fault = (name, response, file) => program.test(name) && response.end(file.subarray(0, file.length / 2));
    await page.goto(`${site.url}#storage`);
    await page.reload();
    await download(page, "Wicklight");
    await expect(page.getByRole("alert")).toContainText("is damaged or missing on the site");
    await expect(button(page, "Stop keeping")).toHaveCount(0);
    await expect.poll(() => cacheKinds(page)).toEqual(["shell"]);
  }
  site.fault = undefined;
  await button(page, "Try again").click();
  await expect(button(page, "Stop keeping")).toBeEnabled();
  await expectToReplayOffline(page, site, library);
});

test("a damaged script among the kept files is passed over, and reported", async ({ page, site, library }) => {
  await keepDemo(page, site.url);
  await page.evaluate(async () => {
    const cache = await caches.open("moments /sub/path/ kept 1");
    const script = (await cache.keys()).find(({ url }) => /replay-worker-\w+\.js$/.test(url));
    await cache.put(script, new Response("(() => {", { headers: { "Content-Type": "text/javascript" } }));
  });
  await page.goto("about:blank");
  await page.goto(`${site.url}#moment=${library.deepest("demo").id}`);
  await settled(page);
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("has removed files");
});

test("a download that stalls says so, and cancelling it leaves the kept games as they were", async ({ page, site }) => {
  await page.goto(`${site.url}#storage`);
  await keep(page, "Escape");
  const files = () => page.evaluate(async () => (await (await caches.open("moments /sub/path/ kept 1")).keys()).length);
  const before = await files();
  site.fault = (name, response, file) =>
    DATA.test(name) && file.toString("latin1", 0, 4) === "MPIC" && (response.write(file.subarray(0, 9)) || true);
  await download(page, "Wicklight");
  await expect(page.getByRole("alert")).toContainText("The download has stalled");
  await button(page, "Cancel").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect.poll(() => cacheKinds(page)).toEqual(["kept", "shell"]);
  expect(await files()).toBe(before);

  site.fault = undefined;
  await keep(page, "Wicklight");
});

test("kept games outlast a site whose catalog is missing or short, or that is gone", async ({
  page,
  site,
  library,
}) => {
  const { id } = library.deepest("demo");
  await keepDemo(page, site.url);
  for (const fault of [
    (name, response) => name === "data/catalog.bin" && response.writeHead(404).end(),
    (name, response, file) => name === "data/catalog.bin" && response.end(file.subarray(0, 100)),
    (name, response) => response.writeHead(404).end(),
  ]) {
    site.fault = fault;
    await page.goto("about:blank");
    await page.goto(`${site.url}#moment=${id}`);
    expect(await settled(page)).toBe(library.stateHash(id));
  }
});

test("an open page notices that the server has gone, and that it is back", async ({
  page,
  site,
  library,
  expectedErrors,
}) => {
  expectedErrors.push(UNREACHABLE);
  const [demo, efp] = ["demo", "efp"].map((game) => library.picture(library.deepest(game).id));
  await keepDemo(page, site.url);
  await site.stop();
  expect((await search(page, demo))[0]).toMatch(/^demo\//);
  expect((await search(page, efp))[0]).toMatch(/^demo\//);
  await expect(page.getByText("only the games kept offline were searched")).toBeVisible();

  await page.getByRole("link", { name: "Browse" }).click();
  await expect(page.getByText("The site is out of reach. You keep 1 game offline.")).toBeVisible();
  await expect(page.locator(".game .figures")).toHaveText([/ready to play · kept offline$/, /not kept offline$/]);

  await site.start();
  expect((await search(page, efp))[0]).toMatch(/^efp\//);
  await expect(heading(page)).toHaveText(/^Found it/);
});

const WAYS_PAST_THE_SERVICE_WORKER = {
  async "a worker that was starting while the service worker took over"(page, site) {
    const held = new Map();
    site.fault = (name, response, file) => {
      const kind = name.match(/^(service|search)-worker.*\.js$/)?.[1];
      return kind && !held.has(kind) && held.set(kind, () => response.end(file));
    };
    await page.goto(site.url);
    await expect.poll(() => held.size).toBe(2);
    held.get("service")();
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    held.get("search")();
  },
  async "a page that was reloaded with Shift"(page, site) {
    await page.goto(site.url);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    const tools = await page.context().newCDPSession(page);
    await Promise.all([page.waitForEvent("load"), tools.send("Page.reload", { ignoreCache: true })]);
  },
};

for (const [way, arrive] of Object.entries(WAYS_PAST_THE_SERVICE_WORKER)) {
  test(`a kept game reaches ${way}`, async ({ page, site, library, expectedErrors }) => {
    expectedErrors.push(UNREACHABLE);
    await arrive(page, site);
    await keepDemo(page, site.url);
    await site.stop();
    const [id] = await search(page, library.picture(library.deepest("demo").id));
    await expect(page.getByRole("img", { name: "Your picture" })).toBeVisible();
    await results(page).first().click();
    expect(await settled(page)).toBe(library.stateHash(id));
  });
}

test("a game is kept on a host that does not answer a folder's address", async ({ page, site, library }) => {
  site.fault = (name, response) => name === "" && response.writeHead(403).end();
  await keepDemo(page, `${site.url}index.html`);
  await expectToReplayOffline(page, site, library, "index.html");
});

test("keeping a game fails with a message if the page itself cannot be stored", async ({
  page,
  site,
  expectedErrors,
}) => {
  expectedErrors.push(/logo-512\.png is damaged or missing/);
  site.fault = (name, response) => name === "icons/logo-512.png" && response.writeHead(404).end();
  await page.goto(`${site.url}#storage`);
  await download(page, "Wicklight");
  await expect(page.getByRole("alert")).toContainText("the page itself could not be stored");
  await expect(gameRow(page, "Wicklight")).not.toContainText("Kept offline");
});
