// The fixtures of every test: a page that may log no error and call no other origin, and the library behind it.
import { readFileSync } from "node:fs";

import { test as base, expect } from "@playwright/test";

import { moments } from "./command.js";

export { expect };

export const test = base.extend({
  baseURL: process.env.TEST_URL,

  /** A test that breaks something on purpose adds the browser's own complaint about it. */
  expectedErrors: [
    async ({ context }, use) => {
      const [expected, errors] = [[], []];
      context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      context.on("weberror", (thrown) => errors.push(String(thrown.error())));
      const visited = new Set();
      context.on("request", (request) => {
        const { origin } = new URL(request.url());
        if (request.isNavigationRequest()) visited.add(origin);
        if (!visited.has(origin)) errors.push(`a request left the site: ${request.url()}`);
      });
      await use(expected);
      expect(errors.filter((error) => !expected.some((pattern) => pattern.test(error)))).toEqual([]);
    },
    { auto: true },
  ],

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  library: async ({}, use, info) => {
    const run = (...args) => moments(`${process.env.TEST_LIBRARY}-${info.parallelIndex}`, ...args);
    const explored = (game) => run("list", "--game", game).moments.filter(({ strategy }) => strategy === "explore");
    await use({
      run,
      /** The moment that is furthest into a game. */
      deepest: (game) => explored(game).reduce((best, moment) => (moment.frame > best.frame ? moment : best)),
      /** The moments at which the demo's hero is under control, in order of finding. */
      playable: () => explored("demo").filter(({ variables }) => variables.mode === 1),
      stateHash: (id) => run("replay", id).state_hash,
      picture(id) {
        const path = info.outputPath("frame.png");
        run("replay", id, "--png", path);
        return readFileSync(path);
      },
    });
  },
});

export const results = (page) => page.locator("[data-moment-id]");
export const player = (page) => page.locator("[data-replay]");
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const frame = async (page) => Number(await player(page).getAttribute("data-frame"));
/** What the page beside the player says that a variable is. */
export const variable = (page, name) =>
  page.locator(".variables .facts div", { has: page.getByText(name, { exact: true }) }).locator("dd");
export const resultIds = (page) => results(page).evaluateAll((all) => all.map(({ dataset }) => dataset.momentId));

export const heading = (page) => page.getByRole("heading", { level: 1 });

/** Searches with a PNG file, and gives the ids of the results. */
export async function search(page, buffer) {
  const before = page.url();
  await page.locator("input[data-query]").setInputFiles({ name: "frame.png", mimeType: "image/png", buffer });
  await expect(page).not.toHaveURL(before);
  return found(page);
}

export async function found(page) {
  await expect(results(page).first()).toBeVisible();
  return resultIds(page);
}

/** Waits until the console stands still in a checked state, and gives that state's hash. */
export async function settled(page) {
  await expect(page.locator('[data-replay="exact"][data-state-hash]')).toBeVisible();
  return player(page).getAttribute("data-state-hash");
}

export async function open(page, id) {
  await page.goto(`#moment=${id}`);
  return settled(page);
}

/** Holds a key for at least this many frames, then pauses. */
export async function play(page, key, frames) {
  const from = await frame(page);
  await page.locator(".screen canvas").focus();
  await page.keyboard.down(key);
  await expect.poll(() => frame(page), { intervals: [50] }).toBeGreaterThanOrEqual(from + frames);
  await page.keyboard.press("Escape");
  await page.keyboard.up(key);
  return settled(page);
}

/** Presses a button, and gives the path of the file that it downloads. */
export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  const path = test.info().outputPath(file.suggestedFilename());
  await file.saveAs(path);
  return path;
}
