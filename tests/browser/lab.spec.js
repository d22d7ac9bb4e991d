import { readFileSync } from "node:fs";
import { join } from "node:path";

import { audit } from "./support/audit.js";
import { DEMO, EFP, moments } from "./support/command.js";
import {
  button,
  download,
  expect,
  heading,
  open,
  play,
  resultIds,
  results,
  settled,
  test,
  variable,
} from "./support/visit.js";

const field = (page, label) => page.getByLabel(label, { exact: true });
const candidates = (page) => page.locator(".findings .candidates button");
/** The demo keeps the hero's x here, in 16 bits. */
const X = "0x0042";

async function openLab(page, id) {
  await open(page, id);
  await button(page, "Memory lab").click();
}

/** Follows a link without leaving the page, as a click on a moment does. */
async function moveTo(page, { id }) {
  await page.evaluate((id) => (location.hash = `moment=${id}`), id);
  await expect(page.getByText(`moment ${id}`, { exact: true })).toBeVisible();
  await settled(page);
}

test("facts from play and from other moments narrow the RAM down to the hero's position", async ({ page, library }) => {
  const playable = library.playable();
  const [first, last] = [playable[0], playable.findLast(({ variables }) => variables.x > 255) ?? playable.at(-1)];
  await openLab(page, first.id);
  await page.getByRole("combobox", { name: "Size" }).selectOption("16 bits");
  await button(page, "I cannot tell its value").click();
  await expect(page.getByText("131,071 addresses fit")).toBeVisible();
  await button(page, "Greater").click();
  await expect(page.getByRole("alert")).toContainText("still where it was");

  await play(page, "ArrowRight", 30);
  await button(page, "Greater").click();
  await expect(page.getByText("greater than before")).toBeVisible();
  await moveTo(page, last);
  await field(page, "Value now").fill("many");
  await button(page, "Equals").click();
  await expect(page.getByRole("alert")).toContainText('"many" is not a whole number.');
  await field(page, "Value now").fill(String(last.variables.x));
  await button(page, "Equals").click();
  await expect(page.getByText(/^[1-8] address(es)? fits?$/)).toBeVisible();
  const row = page.getByRole("listitem").filter({ has: button(page, X) });
  await expect(row).toContainText(
    new RegExp(`${first.variables.x} → \\d+ → ${last.variables.x} · now ${last.variables.x}$`),
  );
  await audit(page);

  await button(page, X).click();
  await expect(field(page, "Name")).toBeFocused();
  await expect(field(page, "Address")).toHaveValue(X);
  await expect(page.getByRole("combobox", { name: "Stored in" }).locator(":checked")).toHaveText("16 bits");
  await button(page, "Take back the last").click();
  await expect(page.getByText(/^equals/)).toHaveCount(0);
  await button(page, "Start over").click();
  await expect(candidates(page)).toHaveCount(0);
});

test("the memory viewer shows the console's RAM, and it and the variables follow the play", async ({
  page,
  library,
}) => {
  const { id } = library.playable()[0];
  const path = test.info().outputPath("ram.bin");
  library.run("replay", id, "--ram", path);
  const bytes = (from) =>
    readFileSync(path)
      .toString("hex", from, from + 64)
      .toUpperCase()
      .match(/../g);
  await openLab(page, id);
  const cells = page.getByRole("table", { name: "Work RAM" }).getByRole("cell");
  await expect(cells).toHaveText(bytes(0));
  await field(page, "Go to address").fill("20000");
  await button(page, "Show").click();
  await expect(page.getByRole("alert")).toContainText("Work RAM ends at 0x1FFFF");
  await field(page, "Go to address").fill("$42");
  await button(page, "Show").click();
  await expect(cells).toHaveText(bytes(0x40));

  const before = await variable(page, "x").textContent();
  await page.locator(".screen canvas").focus();
  await page.keyboard.down("ArrowRight");
  await expect(variable(page, "x")).not.toHaveText(before);
  await expect(cells.nth(2)).not.toHaveText(bytes(0x40)[2]);
  await expect(page.getByText("Recording", { exact: true })).toBeVisible();
  await page.keyboard.up("ArrowRight");
  await button(page, "One frame back").click();
  await cells.nth(2).click();
  await expect(field(page, "Address")).toHaveValue(X);

  await button(page, "Show").focus();
  for (const key of ["Tab", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(field(page, "Address")).toHaveValue("0x004B");
});

test("a named variable is shown, kept, and downloaded in a profile that the command takes", async ({
  page,
  library,
}) => {
  const moment = library.playable()[0];
  const value = 20;
  const offset = String(value - moment.variables.health * 0.5);
  await openLab(page, moment.id);
  const save = async (fields) => {
    for (const [label, text] of Object.entries(fields))
      await page.getByRole("textbox", { name: label, exact: true }).fill(text);
    await button(page, "Save the variable").click();
  };
  await save({ Name: "hearts", Address: "0x20000" });
  await expect(page.getByRole("alert")).toContainText("past the end of work RAM");
  await save({ Address: "46", Scale: "half" });
  await expect(page.getByRole("alert")).toContainText('The scale "half" is not a number.');
  await save({ Scale: "0.5", Offset: offset, "Labels, one to a line": `0 = none\n${value} = <b>"hale"</b>` });
  await expect(variable(page, "hearts")).toHaveText(`${value} (<b>"hale"</b>)`);

  await page.reload();
  await expect(variable(page, "hearts")).toHaveText(`${value} (<b>"hale"</b>)`);
  await button(page, "Memory lab").click();
  await button(page, "hearts").click();
  await expect(field(page, "Scale")).toHaveValue("0.5");
  const profile = await download(page, "Profile (.toml)");
  const other = test.info().outputPath("library");
  moments(other, "add", join(DEMO, "demo.sfc"), "--profile", profile, "--frames", "60");
  const { variables } = moments(other, "list").moments.at(-1);
  expect(Object.keys(variables).sort()).toEqual([...Object.keys(moment.variables), "hearts"].sort());
  expect(variables.hearts).toBe(variables.health * 0.5 + Number(offset));

  await button(page, "Remove hearts").click();
  await expect(variable(page, "hearts")).toHaveCount(0);
});

test("the lab waits for a visitor's ROM, and works on the NES", async ({ page, library }) => {
  await page.goto(`#moment=${library.deepest("efp").id}`);
  await button(page, "Memory lab").click();
  await expect(page.getByText("it needs the game running")).toBeVisible();
  await page.locator("input[data-rom]").setInputFiles(EFP);
  await button(page, "I cannot tell its value").click();
  await expect(page.getByText("2,048 addresses fit")).toBeVisible();
});

test("a filter narrows a search or is one by itself, and results show their variables", async ({ page, library }) => {
  const all = new Map(library.run("list").moments.map((moment) => [moment.id, moment]));
  const xs = library.playable().map(({ variables }) => variables.x);
  const middle = (Math.min(...xs) + Math.max(...xs)) >> 1;
  const apply = async (filter) => {
    await field(page, "Only where").fill(filter);
    await page.keyboard.press("Enter");
  };
  const expectAll = async (passes) => {
    await expect(results(page).first()).toBeVisible();
    expect((await resultIds(page)).filter((id) => !passes(all.get(id).variables))).toEqual([]);
  };

  await page.goto("");
  await page.getByText("Filter by variables").click();
  await apply(`mode == 1 and x > ${middle}`);
  await expect(heading(page)).toHaveText("Moments that pass the filter");
  await page.reload();
  await expectAll(({ mode, x }) => mode === 1 && x > middle);
  const [best] = await resultIds(page);
  await expect(page.locator(".cards .facts").first()).not.toContainText("camera");
  await expect(page.locator(".cards .facts").first()).toContainText(
    new RegExp(`^mode1 \\(.+\\)x${all.get(best).variables.x}`),
  );
  await audit(page);

  const picture = { name: "frame.png", mimeType: "image/png", buffer: library.picture(best) };
  await page.locator("input[data-query]").setInputFiles(picture);
  await expect(heading(page)).toHaveText(/^Found it/);
  await apply(`x <= ${middle}`);
  await expect(results(page).first()).not.toHaveAttribute("data-moment-id", best);
  await expectAll(({ x }) => x <= middle);

  await apply("health > 200");
  await expect(page.getByText("No moment passes the filter.")).toBeVisible();
  await apply("helth < 2");
  await expect(page.getByRole("alert")).toContainText(/no variable "helth", only .*health/);
  await apply("health <");
  await expect(page.getByRole("alert")).toContainText("at character");
  await apply("");
  await expect(heading(page)).toHaveText(/^Found it/);
});

test("moving objects are drawn over the game, and change neither its state nor its picture", async ({
  page,
  library,
}) => {
  await open(page, library.playable()[0].id);
  const state = await play(page, "ArrowRight", 30);
  const shown = () => page.locator(".screen canvas").evaluate((canvas) => canvas.toDataURL());
  const [plain, picture] = [await shown(), readFileSync(await download(page, "Picture"))];

  await button(page, "Show moving objects").click();
  await expect(page.locator(".objects")).toHaveText(/^\d+ moving objects? · player: /);
  expect(await settled(page)).toBe(state);
  expect(await shown()).not.toBe(plain);
  expect(readFileSync(await download(page, "Picture"))).toEqual(picture);
  await audit(page);
  await button(page, "Show moving objects").click();
  await expect.poll(shown).toBe(plain);

  await button(page, "Show moving objects").click();
  await page.keyboard.down("ArrowLeft");
  await expect(page.locator(".objects")).toContainText("player: left");
});
