// The app's programs: what each holds, when it is downloaded, and which are kept offline.
import { cpSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { EFP, required, serve } from "./support/command.js";
import { button, expect, open, player, settled, test } from "./support/visit.js";

const MAX_FILE_BYTES = 9_800_000;
const KEPT = "moments /sub/path/ kept 1";

/** The program that a file named NAME-HASH.wasm holds. */
const programOf = (file) => file.match(/([\w-]+)-\w+\.wasm$/)?.[1];
const programsOf = (files) => [...new Set(files.map(programOf).filter(Boolean))].sort();

/** The cores and tools among these files. */
const modulesOf = (files) => programsOf(files).filter((name) => name !== "page" && !name.endsWith("-worker"));

test("every file of the app is under 9.8 MB, and Netlify's limits let it be published", async ({ page, library }) => {
  const app = required("MOMENTS_APP");
  const files = readdirSync(app, { recursive: true });
  expect(programsOf(files)).toContain("search-worker");
  expect(files.filter((file) => statSync(join(app, file)).size >= MAX_FILE_BYTES)).toEqual([]);

  const site = test.info().outputPath("site");
  library.run("publish", site, "--host", "netlify", "--app", app);
  const { url, stop } = await serve(site);
  try {
    const { id } = library.deepest("demo");
    await page.goto(`${url}#moment=${id}`);
    expect(await settled(page)).toBe(library.stateHash(id));
    await page.close();
  } finally {
    await stop();
  }
});

test("each core, the tracker and the model's runtime are only in the programs that use them", () => {
  const app = required("MOMENTS_APP");
  // The messages of panics name the source files that a program was built from.
  const holders = (path) =>
    programsOf(readdirSync(app).filter((file) => programOf(file) && readFileSync(join(app, file)).includes(path)));
  expect(holders("snes/src/ppu/")).toEqual(["core-snes"]);
  expect(holders("gba/src/ppu/")).toEqual(["core-gba"]);
  expect(holders("tetanes-core")).toEqual(["core-former-nes", "core-nes"]);
  // Bots see with the lab's tracker.
  expect(holders("engines/lab/src/objects/")).toEqual(["lab", "replay-worker"]);
  expect(holders("tract-core")).toEqual(["search-worker"]);
});

test.describe("without a service worker, which would stand between the page and these routes", () => {
  test.use({ serviceWorkers: "block" });

  test("a core or a tool is downloaded once, when it is first needed", async ({ page, context, library }) => {
    const requested = [];
    context.on("request", (request) => requested.push(request.url()));
    const moveTo = (game) => page.evaluate((id) => (location.hash = `moment=${id}`), library.deepest(game).id);

    await page.goto("");
    await expect(button(page, "Search with example 1")).toBeVisible();
    await moveTo("efp");
    await expect(player(page)).toHaveAttribute("data-replay", "needs-rom");
    expect(modulesOf(requested)).toEqual([]);

    await moveTo("demo");
    await settled(page);
    expect(modulesOf(requested)).toEqual(["core-snes"]);

    await button(page, "Show moving objects").click();
    await expect(page.locator(".objects")).toContainText(/moves|moving/);
    expect(modulesOf(requested)).toEqual(["core-snes", "lab"]);

    await button(page, "Memory lab").click();
    await expect(button(page, "I cannot tell its value")).toBeVisible();
    expect(modulesOf(requested)).toEqual(["core-snes", "lab", "lab-panel"]);

    await moveTo("efp");
    await page.locator("input[data-rom]").setInputFiles(EFP);
    expect(await settled(page)).toBe(library.stateHash(library.deepest("efp").id));
    await moveTo("demo");
    const state = library.stateHash(library.deepest("demo").id);
    await expect(player(page)).toHaveAttribute("data-state-hash", state);
    const downloads = requested.filter((url) => modulesOf([url]).length).map(programOf);
    expect(downloads.sort()).toEqual(["core-nes", "core-snes", "lab", "lab-panel"]);
  });

  const FAULTS = {
    "a lost connection": [(route) => route.abort(), /could not be downloaded/],
    "the host's own page": [
      (route) => route.fulfill({ contentType: "text/html", body: "<h1>Welcome</h1>" }),
      /could not be downloaded|damaged or missing/,
    ],
  };
  for (const [fault, [answer, message]] of Object.entries(FAULTS)) {
    for (const ending of ["wasm", "js"]) {
      test(`after ${fault}, a core's .${ending} file is tried again`, async ({
        page,
        context,
        library,
        expectedErrors,
      }) => {
        expectedErrors.push(/Failed to load/);
        const [{ id }, file] = [library.deepest("demo"), new RegExp(`core-snes-\\w+\\.${ending}`)];
        await context.route(file, answer);
        await page.goto(`#moment=${id}`);
        await expect(page.getByRole("alert").first()).toContainText(message);
        await context.unroute(file);
        await button(page, "Try again").first().click();
        expect(await settled(page)).toBe(library.stateHash(id));
      });
    }
  }

  for (const name of ["lab", "lab-panel"]) {
    test(`a failed download of the module ${name} is tried again`, async ({
      page,
      context,
      library,
      expectedErrors,
    }) => {
      expectedErrors.push(/Failed to load/);
      const files = new RegExp(`/${name}-\\w+\\.(js|wasm)`);
      await context.route(files, (route) => route.abort());
      const state = await open(page, library.deepest("demo").id);
      await button(page, "Memory lab").click();
      await expect(page.getByRole("alert").first()).toContainText("could not be downloaded");
      await context.unroute(files);
      await button(page, "Try again").first().click();
      await button(page, "I cannot tell its value").click();
      await expect(page.getByText("131,072 addresses fit")).toBeVisible();
      expect(await settled(page)).toBe(state);
    });
  }
});

test.describe("offline", () => {
  const TOOLS = [
    "archive-panels",
    "blend-model",
    "blend-panel",
    "bot-editor",
    "lab",
    "lab-panel",
    "search-panels",
    "stage",
  ];
  const withCores = (...ids) => [...TOOLS, "replay-worker", "search-worker", ...ids.map((id) => `core-${id}`)].sort();
  const WITH_SNES = withCores("snes");
  const row = (page, title) => page.getByRole("listitem").filter({ hasText: title });
  const keptFiles = (page) =>
    page.evaluate(async (name) => (await (await caches.open(name)).keys()).map(({ url }) => url), KEPT);
  const keptPrograms = async (page) => programsOf(await keptFiles(page));

  async function keep(page, title) {
    await button(row(page, title), "Keep offline").click();
    await button(row(page, title), /^Download [\d.]+ [KM]B$/).click();
    await expect(row(page, title)).toContainText("Kept offline");
  }

  test("only the cores of the kept games are stored", async ({ page }) => {
    await page.goto("#storage");
    await keep(page, "Wicklight");
    expect(await keptPrograms(page)).toEqual(WITH_SNES);
    await keep(page, "Pong");
    expect(await keptPrograms(page)).toEqual(withCores("former-nes", "nes", "snes"));
    await button(row(page, "Pong"), "Stop keeping").click();
    await expect.poll(() => keptPrograms(page)).toEqual(WITH_SNES);
  });

  const EARLIER_BUILDS = [
    ["an earlier build", WITH_SNES, WITH_SNES],
    [
      "the first release, which had no modules,",
      ["replay-worker", "search-worker"],
      withCores("former-nes", "gba", "nes", "snes"),
    ],
  ];
  for (const [build, before, after] of EARLIER_BUILDS) {
    test(`a game that ${build} kept still plays offline after an upgrade`, async ({ page, library }) => {
      const site = test.info().outputPath("site");
      cpSync(process.env.TEST_SITE, site, { recursive: true });
      const { url, stop } = await serve(site);
      try {
        await page.goto(`${url}#storage`);
        await keep(page, "Wicklight");
        await page.evaluate(
          async ([name, programs]) => {
            const cache = await caches.open(name);
            for (const { url } of await cache.keys()) if (!url.includes("/data/")) await cache.delete(url);
            for (const file of programs.flatMap((program) => [`${program}-123.js`, `${program}-456.wasm`])) {
              await cache.put(file, new Response("of the build before"));
            }
          },
          [KEPT, before],
        );
        const id = await page.locator('meta[name="build"]').getAttribute("content");
        for (const path of ["index.html", "service-worker.js"].map((name) => join(site, name))) {
          writeFileSync(path, readFileSync(path, "utf8").replace(id, "the-next-build"));
        }
        await page.reload();
        await expect.poll(async () => (await keptFiles(page)).filter((file) => /-\d{3}\./.test(file))).toEqual([]);
        expect(await keptPrograms(page)).toEqual(after);
        await page.goto("about:blank");
      } finally {
        await stop();
      }
      const moment = library.deepest("demo");
      await page.goto(`${url}#moment=${moment.id}`);
      expect(await settled(page)).toBe(library.stateHash(moment.id));
    });
  }
});
