// Browser storage that another release wrote, or has open in another tab.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

import { DATABASE, openBlank, restore, snapshot } from "./support/storage.js";
import { button, expect, open, play, test } from "./support/visit.js";

const FIRST = JSON.parse(readFileSync(resolve(import.meta.dirname, "../stored/v1/visit.json"))).database;
/** As version 1 stored the keys, with L for Right and with the keys of B and A swapped. */
const FIRST_KEYS = "ArrowUp ArrowDown ArrowLeft KeyL KeyX KeyZ KeyA KeyS KeyQ KeyW Enter KeyC";
const LATER = 1000;

const savedStates = (page) => page.locator(".saved a");

test("storage of version 1 is upgraded, and loses nothing", async ({ page, library }) => {
  await openBlank(page);
  await restore(page, FIRST, { "keys 1": FIRST_KEYS });
  await page.goto("./#storage");
  await expect(savedStates(page)).toHaveCount(Object.keys(FIRST.stores.saved).length);

  const { database, settings } = await snapshot(page);
  const { witness, ...others } = FIRST.stores;
  expect(database).toEqual({ version: 4, stores: { ...others, bots: {}, collection: {}, marker: witness } });
  expect(Object.keys(settings).sort()).toEqual(["keys 2", "version"]);

  await open(page, library.deepest("demo").id);
  await page.getByText("Keys, second pad and reset").click();
  for (const binding of ["Left ←", "Right L", "B X", "A Z"]) await expect(button(page, binding)).toBeVisible();
});

test("an upgrade that another tab holds up says so, and goes on when that tab closes", async ({ page, context }) => {
  const other = await context.newPage();
  await openBlank(other);
  await restore(other, FIRST);
  await other.evaluate(
    (name) => new Promise((done) => ((window.held = indexedDB.open(name)).onsuccess = () => done())),
    DATABASE,
  );

  await page.goto("#storage");
  await expect(page.getByRole("alert")).toContainText("Close that tab");
  await expect(savedStates(page)).toHaveCount(0);
  await other.close();
  await expect(savedStates(page)).toHaveCount(Object.keys(FIRST.stores.saved).length);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("an open page lets a later release upgrade storage, and asks to be reloaded", async ({
  page,
  context,
  library,
}) => {
  await open(page, library.deepest("demo").id);
  const other = await context.newPage();
  await openBlank(other);
  await restore(other, { version: LATER, stores: {} });

  await page.bringToFront();
  await expect(page.getByRole("alert")).toContainText(/^A later release.*Reload/);
  await button(page, "Save this state").click();
  await expect(page.getByRole("alert")).toContainText("cannot be read: a later release");
});

test("storage of a later release is refused, and left as it is", async ({ page, library }) => {
  const later = {
    database: { ...FIRST, version: LATER },
    settings: { version: String(LATER), "keys 1": FIRST_KEYS, "keys 2": "Right=KeyL" },
  };
  await openBlank(page);
  await restore(page, later.database, later.settings);
  await page.goto("./#storage");
  await expect(page.getByRole("status").getByRole("alert")).toContainText(/^A later release.*Reload/);

  const row = page.getByRole("listitem").filter({ hasText: "Wicklight" });
  await button(row, "Keep offline").click();
  await row.getByRole("button", { name: /^Download/ }).click();
  await expect(page.getByText(/^Browser storage cannot be used: a later release/)).toBeVisible();

  await open(page, library.deepest("demo").id);
  await play(page, "ArrowRight", 5);
  await expect(page.getByRole("alert")).toContainText(/could not be autosaved.*a later release/);
  await page.getByText("Keys, second pad and reset").click();
  await button(page, "Restore the usual keys").click();
  await expect(page.getByRole("alert")).toContainText(/^Nothing could be stored: a later release/);

  expect(await snapshot(page)).toEqual(later);
  expect(await page.evaluate(() => caches.has("moments /sub/path/ kept 1"))).toBe(false);
});
