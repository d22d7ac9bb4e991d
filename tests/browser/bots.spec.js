// The editor of bots: drawing, suggestions, running, and keeping what was drawn.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { DEMO, moments, required, serve } from "./support/command.js";
import { openBlank, restore } from "./support/storage.js";
import { button, download, expect, frame, open, player, settled, test } from "./support/visit.js";

const state = (page, name) => page.locator(`[data-state="${name}"]`);
const states = (page) => page.locator("[data-state]");
const card = (page, name) => page.getByRole("listitem").filter({ has: page.locator(`[data-bot="${name}"]`) });
const path = (name) => test.info().outputPath(name);
const file = (name, text) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(text) });

const RUNNER = `start = "run"
states.run.press = "right"
states.jump.press = "right b"
edges = [{ from = "run", to = "jump", when = "time > 9" }, { from = "jump", to = "run", when = "chance < 0.2" }]
`;

async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

async function addState(page, name, buttons) {
  await button(page, "Add a state").click();
  await type(page, "State's name", name);
  for (const held of buttons) await page.locator(".inspector").getByRole("button", { name: held, exact: true }).click();
}

async function connect(page, from, to, when) {
  await state(page, from).click();
  await button(page, "Connect").click();
  await state(page, to).click();
  await type(page, "When", when);
}

async function openEditor(page, library) {
  const { id, frame } = library.playable().at(-1);
  await page.goto(`#bots&from=${id}`);
  await settled(page);
  return { id, frame };
}

async function drop(page, name, text) {
  await page.locator("input[data-query]").setInputFiles(file(name, text));
  await expect(page.getByLabel("Bot's name")).toHaveValue(name.replace(/\.\w+$/, ""));
}

/** Runs the bot for a while, and expects the state that the command reaches with these bots. */
async function expectCommandsPlay(page, start, bots) {
  await button(page, "Run the bot").click();
  await expect(page.locator("[data-state][aria-current]")).toHaveCount(1);
  await expect.poll(() => frame(page)).toBeGreaterThan(start.frame + 120);
  await button(page, "Stop the bot").click();
  await settled(page);
  const stopped = await frame(page);
  await button(page, "Step").click();
  await expect.poll(() => frame(page)).toBe(stopped + 1);
  const hash = await settled(page);

  cpSync(process.env.TEST_LIBRARY, path("library"), { recursive: true });
  const options = ["--start", start.id, "--episode-frames", String(stopped + 1 - start.frame)];
  const team = bots.flatMap((bot) => ["--bot", bot]);
  const { episodes } = moments(path("library"), "crawl", "demo", "--strategy", "bot", ...team, ...options);
  expect(hash).toBe(moments(path("library"), "replay", episodes[0].id).state_hash);
  await expect(page.getByText(`In ${episodes[0].results.state}`, { exact: true })).toBeVisible();
  return hash;
}

test("a bot is drawn, completed by a suggestion and run to the command's state", async ({ page, library }) => {
  const { id, frame } = library.playable().at(-1);
  await open(page, id);
  await button(page, "Run a bot from here").click();
  await addState(page, "go", ["right"]);
  await addState(page, "leap", ["right", "b"]);
  await connect(page, "go", "leap", "chance < 0.06");
  await expect(page.locator("[data-bot]").first()).toHaveText("random-jumps");
  await expect(page.getByRole("row", { name: /^Your bot \d/ })).toBeVisible();

  await card(page, "random-jumps").getByRole("button", { name: "Merge" }).click();
  await expect(button(page, "leap to go: chance < 0.07")).toBeVisible();
  await button(page, "Undo").click();
  await expect(page.locator(".edge")).toHaveCount(1);
  await card(page, "random-jumps").getByRole("button", { name: "Take" }).click();
  await expect(states(page)).toHaveText([/^run/, /^jump/]);

  const hash = await expectCommandsPlay(page, { id, frame }, [await download(page, "Download")]);
  await page.getByRole("link", { name: "Open this state as a moment" }).click();
  await expect(page).toHaveURL(/#moment=/);
  await page.reload();
  expect(await settled(page)).toBe(hash);
});

test("a team that watches moving objects plays as the command's does", async ({ page, library }) => {
  const start = await openEditor(page, library);
  await page.getByText("Look through the shelf").click();
  await page.getByLabel("Only with").fill("any platformer");
  await card(page, "play-any-platformer").getByRole("button", { name: "Take" }).click();
  await state(page, "cross").click();
  await button(page, "Start here").click();
  await page.getByLabel("Second pad").selectOption("wander");
  await expectCommandsPlay(page, start, [await download(page, "Download"), "shelf:wander"]);
  await button(page, "Back to its start").click();
  await expect.poll(() => frame(page)).toBe(start.frame);
  await page.getByLabel("Start from").selectOption("Power-on");
  await expect.poll(() => frame(page)).toBe(0);
  await expect(state(page, "cross")).toHaveClass(/start/);
});

test("faults show on their state or edge, also from within a machine, and keep it from running", async ({
  page,
  library,
}) => {
  await openEditor(page, library);
  await drop(page, "RUNNER.TOML", RUNNER.replaceAll("\n", "\r\n"));
  await button(page, "run to jump: time > 9").click();
  await type(page, "When", "<b>helth</b>");
  await expect(page.locator(".edge[aria-invalid]")).toHaveText("<b>helth</b>");
  await type(page, "When", "helth > 1");
  await expect(page.locator(".inspector")).toContainText("helth");
  await expect(button(page, "Run the bot")).toBeDisabled();

  await state(page, "jump").click();
  await page.getByLabel("Nest it in").selectOption("run");
  await expect(states(page)).toHaveCount(1);
  await expect(state(page, "run")).toHaveAttribute("aria-invalid", "true");
  await button(page, "It cannot run yet. Show why").click();
  await type(page, "When", "health > 1");
  await expect(button(page, "Run the bot")).toBeEnabled();

  const cycle = 'start = "a"\nstates.a.machine = "m"\n[machines.m]\nstates.b.machine = "m"';
  await page.locator("input[data-query]").setInputFiles(file("cycle.toml", cycle));
  await expect(page.getByRole("alert")).toContainText('cycle: line 4: the machine "m" is nested in itself');
  await expect(states(page)).toHaveCount(2);
});

test("states are dragged, moved and deleted by key, arranged, and brought back", async ({ page, library }) => {
  await openEditor(page, library);
  await drop(page, "runner.toml", RUNNER);
  const corner = () => state(page, "jump").evaluate(({ offsetLeft, offsetTop }) => [offsetLeft, offsetTop]);
  const [x, y] = await corner();
  await state(page, "jump").hover();
  const box = await state(page, "jump").boundingBox();
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2 + 40, box.y + box.height / 2 + 90, { steps: 4 });
  await page.mouse.up();
  await page.keyboard.press("ArrowRight");
  await expect.poll(corner).toEqual([x + 56, y + 90]);
  await page.keyboard.press("Delete");
  await expect(page.locator(".edge")).toHaveCount(0);
  await page.keyboard.press("Control+z");
  await expect.poll(corner).toEqual([x + 56, y + 90]);
  await button(page, "Arrange").click();
  await expect.poll(corner).toEqual([x, y]);
  await button(page, "Undo").click();
  await button(page, "Redo").click();
  await expect.poll(corner).toEqual([x, y]);

  await state(page, "jump").click();
  await type(page, "State's name", "run");
  await expect(page.getByRole("alert")).toContainText("no other state");
  await expect(page.getByLabel("State's name")).toHaveValue("jump");
});

test("a sequence is recorded from play", async ({ page, library }) => {
  await openEditor(page, library);
  await button(page, "Add a state").click();
  await button(page, "Sequence").click();
  await button(page, "Record").click();
  await page.keyboard.down("ArrowLeft");
  const from = await frame(page);
  await expect.poll(() => frame(page)).toBeGreaterThan(from + 10);
  await page.keyboard.up("ArrowLeft");
  await page.keyboard.press("Escape");
  await expect(page.getByLabel("Holds, each with its frames")).toHaveValue(/^left \d+$/);
});

test("bots outlast a reload and a second tab, join the shelf, and travel in a link", async ({
  page,
  context,
  browser,
  library,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openEditor(page, library);
  await drop(page, "<i>mine.toml", RUNNER);
  await button(page, "On my shelf").click();
  await addState(page, "first tab", []);
  const second = await context.newPage();
  await second.goto("#bots");
  await expect(state(second, "first tab")).toBeVisible();
  await addState(second, "second tab", []);
  await expect(second.getByRole("listitem").filter({ hasText: "Open now" })).toHaveCount(1);
  await page.bringToFront();
  await addState(page, "again", []);
  await expect(button(page, "Remove")).toHaveCount(2);
  // Storing an edit takes a few milliseconds.
  await expect(async () => {
    await second.reload();
    await expect(state(second, "again")).toBeVisible({ timeout: 5000 });
  }).toPass();
  await page.reload();
  await expect(states(page)).toHaveText([/^run/, /^jump/, /^first tab/, /^again/]);
  // The shelf leaves out the open bot as soon as it has read the storage again.
  await expect(card(page, "<i>mine")).toHaveText([/Yours · run, jump, first tab, second tab/]);

  await button(page, "Copy a link").click();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  const stranger = await browser.newPage();
  await stranger.goto(link);
  await expect(states(stranger)).toHaveCount(4);
  await expect(stranger).toHaveURL(/#bots&from=/);
  await stranger.goto(link.replace(/(#bots=.{30})[^&]*/, "$1"));
  await expect(stranger.getByRole("alert")).toContainText("damaged or cut short");
  await stranger.close();

  await button(page, "Remove").first().click();
  await expect(states(page)).toHaveCount(0);
  await button(page, "Bring back what was removed").click();
  await expect(button(page, "Remove")).toHaveCount(2);
});

test("a stored bot and a bot's link of the first format open", async ({ page }) => {
  const { link, database } = JSON.parse(readFileSync(resolve(import.meta.dirname, "../stored/v5/bots.json")));
  await openBlank(page);
  await restore(page, database);
  await page.goto("./#bots");
  await expect(states(page)).toHaveText([/^run/, /^jump/]);
  await button(page, "New").click();
  await page.goto(`./${link}`);
  await expect(page.getByLabel("Bot's name")).toHaveValue("runner");
  await expect(button(page, "Remove")).toHaveCount(1);
});

test("a site carries its publisher's bots, and the page measures a bot as the command did", async ({ page }) => {
  const run = (...args) => moments(path("library"), ...args);
  const game = [join(DEMO, "demo.sfc"), "--profile", join(DEMO, "profile.toml")];
  run("crawl", ...game, "--strategy", "bot", "--bot", "shelf:demo-tour", "--episode-frames", "900");
  writeFileSync(path("runner.toml"), RUNNER);
  run("bots", "add", path("runner.toml"));
  const { bots } = run("bots", "measure", "shelf:runner", "shelf:hop-left", "--where", "mode == 1", "--frames", "60");
  run("publish", path("site"), "--app", required("MOMENTS_APP"));
  const { url, stop } = await serve(path("site"));
  try {
    await page.goto(`${url}#bots`);
    await expect(player(page)).toHaveAttribute("data-replay", "exact");
    // The same play under another fingerprint, so that the page has to measure it.
    await drop(page, "same.toml", RUNNER.replace("time > 9", "time >= 10"));
    await expect(card(page, "runner")).toContainText("This site");
    const cells = (name) => page.getByRole("row", { name }).first().getByRole("cell");
    await expect(cells(/^runner/).nth(1)).toHaveText(bots[0].statistics.right.toFixed(1));
    await expect(cells(/^Your bot/)).toHaveText(await cells(/^runner/).allTextContents());

    await page.getByText("Find a bot by its statistics").click();
    for (const name of ["right", "up", "presses"])
      await page.locator(".wanted").getByLabel(name).fill(String(bots[1].statistics[name]));
    await expect(page.locator("details [data-bot]").first()).toHaveText("hop-left");
    await page.close();
  } finally {
    await stop();
  }
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 740 }, hasTouch: true, isMobile: true });

  test("a bot is drawn by touch, and nothing sticks out", async ({ page }) => {
    await page.goto("#bots");
    await button(page, "Add a state").tap();
    await button(page, "Add a state").tap();
    await button(page, "Connect").tap();
    await state(page, "state").tap();
    await page.getByLabel("Add a test").selectOption("Half a second has passed in this state");
    await expect(button(page, "state 2 to state: time > 30")).toBeVisible();
    await expect(page.locator("[data-bot]")).toHaveCount(3);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});
