// Frames that no crawl stored: the exact one, photographs, videos and words on screen.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

import { degrade, record } from "./support/screenshots.js";
import { button, download, expect, found, frame, heading, results, search, settled, test } from "./support/visit.js";

const chooser = (page) => page.locator("input[data-query]");
const path = (name) => test.info().outputPath(name);
const ffmpeg = (...args) => execFileSync("ffmpeg", ["-v", "error", "-nostdin", ...args]);

/** Saves the picture of a frame that lies so many before a moment. */
function before(library, moment, frames) {
  library.run("replay", moment.id, "--movie", path("way.bk2"));
  const rom = `${import.meta.dirname}/../../assets/demo/demo.sfc`;
  const number = String(moment.frame - frames);
  return library.run("run", rom, "--movie", path("way.bk2"), "--frames", number, "--png", path("between.png"));
}

test("the exact frame is the command's, can be flipped against the picture, and opens as a link", async ({
  page,
  library,
}) => {
  before(library, library.playable().at(-1), 7);
  await page.goto("");
  const screenshot = await degrade(page, readFileSync(path("between.png")));
  writeFileSync(path("shot.jpg"), screenshot.buffer);
  await chooser(page).setInputFiles(screenshot);
  const { exact } = library.run("search", path("shot.jpg"), "--exact").results[0];
  expect(exact.after).toBeGreaterThan(0);
  await expect(page.locator("[data-match]")).toHaveAttribute(
    "data-match",
    library.run("search", path("shot.jpg")).match,
  );
  await expect(page.locator("[data-exact-frame]")).toHaveAttribute("data-exact-frame", String(exact.frame));

  await expect(page.locator(".pinpointed img")).toBeVisible();
  await button(page, "Compare").click();
  const theirs = page.getByRole("img", { name: "Your picture, laid over it" });
  await expect(theirs).toBeVisible();
  await button(page, "Flip").click();
  await expect(theirs).toBeHidden();

  await page.getByRole("link", { name: "Play from it" }).click();
  await settled(page);
  expect(await frame(page)).toBe(exact.frame);
  await expect(page).toHaveURL(new RegExp(`#moment=${exact.id}&state=\\w+&play=`));
  await page.goBack();
  await expect(page.getByRole("heading", { name: "The exact frame" })).toBeVisible();
});

test("without the ROM the picture is compared with the stored moment", async ({ page, library }) => {
  await page.goto("");
  await search(page, library.picture(library.deepest("efp").id));
  await expect(page.getByRole("heading", { name: "The closest moment" })).toBeVisible();
  await expect(page.locator("[data-exact-frame]")).toHaveCount(0);
});

test("a photograph shows its corners, which can be dragged and moved by key", async ({ page, library }) => {
  writeFileSync(path("frame.png"), library.picture(library.playable().at(-1).id));
  const slant = "scale=640:480,pad=800:600:80:60:gray,perspective=40:0:800:50:0:560:760:600:sense=destination";
  ffmpeg("-i", path("frame.png"), "-vf", slant, path("photo.jpg"));
  await page.goto("");
  await chooser(page).setInputFiles(path("photo.jpg"));
  await expect(heading(page)).toHaveText(/^Found it/);

  const { x, y, width, height } = await page.getByRole("img", { name: "Your picture" }).boundingBox();
  await button(page, "Corner 1").hover();
  await page.mouse.down();
  await page.mouse.move(x + width / 8, y + height / 10, { steps: 3 });
  await page.mouse.up();
  await expect(page).toHaveURL(/corners=0:(9\d|10\d),[56]\d,/);
  const chosen = page.url();
  await button(page, "Corner 3").press("ArrowLeft");
  await expect(page).not.toHaveURL(chosen);
  await expect(heading(page)).toHaveText(/^Found it/);
  await page.getByText("Adjust the game area").click();
  await button(page, "Detect it again").click();
  await expect(page).not.toHaveURL(/corners=/);
});

test("a GIF and an H.264 video give the command's timeline, which plays, comes back and downloads", async ({
  page,
  library,
}) => {
  const moments = [library.playable().at(-1), library.deepest("efp")];
  moments.forEach(({ id }, place) => {
    writeFileSync(path("moment.png"), library.picture(id));
    ffmpeg("-i", path("moment.png"), "-vf", "scale=256:224", path(`shot${place}.png`));
  });
  const shots = ["-framerate", "1/2", "-i", path("shot%d.png"), "-t", "4"];
  ffmpeg(...shots, path("clip.gif"));
  ffmpeg(...shots, "-vf", "scale=480:360,fps=30", "-pix_fmt", "yuv420p", path("clip.mp4"));
  await page.goto("");
  for (const name of ["clip.gif", "clip.mp4"]) {
    library.run("search", "--video", path(name), "--vtt", path("command.vtt"));
    await chooser(page).setInputFiles(path(name));
    await expect(page.locator('[data-video="done"]')).toContainText(name);
    expect(readFileSync(await download(page, "WebVTT"), "utf8")).toBe(readFileSync(path("command.vtt"), "utf8"));
  }
  const ids = await found(page);
  await expect(results(page).first().locator("img")).toBeVisible();
  expect(ids.map((id) => id.split("/")[0])).toEqual(["demo", "efp"]);
  expect(readFileSync(await download(page, "CSV"), "utf8")).toContain(`0.000,2.000,${ids[0]},demo,`);

  await page.getByRole("img", { name: "Timeline" }).click({ position: { x: 20, y: 10 } });
  expect(await settled(page)).toBe(library.stateHash(ids[0]));
  await page.goBack();
  expect(await found(page)).toEqual(ids);
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("Choose it again");
});

test("a screen recording that does not state its length is searched for", async ({ page, library }) => {
  await page.goto("");
  await chooser(page).setInputFiles(await record(page, library.picture(library.playable().at(-1).id)));
  await expect(page.locator('[data-video="done"]')).toBeVisible();
  expect((await found(page))[0]).toMatch(/^demo\//);
});

test("words find their moment without the model, and a game's text is browsed", async ({ page, library }) => {
  const requested = [];
  page.context().on("response", (response) => requested.push(response));
  await page.goto("#search&words=NEW%20GANE");
  const [first] = await found(page);
  expect(first).toBe(library.run("search", "--text", "new game").results[0].id);
  await expect(results(page).first()).toContainText("NEW GAME");
  await expect(results(page).first().locator("img")).toHaveJSProperty("naturalWidth", 256);
  const data = requested.filter((response) => response.url().includes("/data/"));
  const starts = await Promise.all(data.map(async (response) => String((await response.body()).subarray(0, 4))));
  expect(starts).toContain("MTRM");
  expect(starts).not.toContain("MONX");

  await page.getByLabel("Words on screen").fill("<b>xylophone</b> & 100%");
  await page.keyboard.press("Enter");
  await expect(heading(page)).toHaveText("Nothing matches");
  await page.reload();
  await expect(page.getByLabel("Words on screen")).toHaveValue("<b>xylophone</b> & 100%");

  await page.getByRole("link", { name: "Browse" }).click();
  await page.getByRole("link", { name: "Read its text" }).first().click();
  await page.getByLabel("Only with").fill("new game");
  await page
    .getByRole("link", { name: /NEW GAME/ })
    .first()
    .click();
  await settled(page);
});
