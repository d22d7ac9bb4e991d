// A publisher's own site, whose every text is hostile.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { audit } from "./support/audit.js";
import { DEMO, moments, required, serve } from "./support/command.js";
import { button, download, expect, heading, play, player, settled, test } from "./support/visit.js";

const TEXT = '=1+1 <img src=x onerror=alert(1)> </title> \\TeX{} $x_1$ & "100%"';
const MARKDOWN = `Some **bold** words, [a script](javascript:alert(1)) and [bots](#bots).\n\n<script>alert(1)</script>`;
const PUBLIC = "https://example.org/vault/";
const [text, markdown] = [TEXT, MARKDOWN].map((value) => JSON.stringify(value));

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

let folder, site, ids;
const run = (...args) => moments(join(folder, "library"), ...args);
const publish = () => run("publish", join(folder, "site"), "--app", required("MOMENTS_APP"));

test.beforeAll(async () => {
  test.setTimeout(120_000);
  folder = mkdtempSync(join(tmpdir(), "moments-archive-"));
  const write = (name, content) => writeFileSync(join(folder, name), content);
  const profile = readFileSync(join(DEMO, "profile.toml"), "utf8");
  write(
    "demo.toml",
    profile.replace(/^(title|author|description|source) = .*/gm, (_, key) => `${key} = ${text}`),
  );
  const movie = ["--strategy", "movie", "--movie", join(DEMO, "walkthrough.bk2")];
  run("crawl", join(DEMO, "demo.sfc"), "--profile", join(folder, "demo.toml"), ...movie);
  const playable = run("list", "--where", "mode == 1").moments;
  ids = [5, 40].map((place) => playable[place].id);
  write(
    "library/logo.svg",
    '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30" onload="alert(1)"><rect width="90" height="30"/></svg>',
  );
  write(
    "library/site.toml",
    `title = ${text}\nurl = "${PUBLIC}"\npublisher = ${text}\ncontact = "desk@example.org"\nabout = ${markdown}
     logo = "logo.svg"\naccent = "#ff0"\nexamples = ["${ids[0]}"]`,
  );
  const entries = ids.map((id) => `[[exhibit.moment]]\nid = "${id}"\nnote = ${text}\ntext = ${markdown}\n`);
  write("library/exhibits.toml", `[[exhibit]]\nname = "tour"\ntitle = ${text}\n${entries.join("")}`);
  publish();
  site = await serve(join(folder, "site"));
});

test.afterAll(async () => {
  await site.stop();
  rmSync(folder, { recursive: true });
});

async function expectOnlyText(page) {
  await expect(page.locator(".prose strong").first()).toHaveText("bold");
  await expect(page.locator(".prose").first()).toContainText("<script>alert(1)</script>");
  await expect(page.locator('main script, img[src="x"], a[href^="javascript"]')).toHaveCount(0);
}

async function open(page, id) {
  await page.goto(`${site.url}#moment=${id}`);
  return settled(page);
}

async function copy(page, name, done = name) {
  await button(page, name).click();
  await expect(page.getByText(`${done} copied.`)).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

async function collect(page) {
  await button(page, "Add to my collection").click();
  await expect(page.getByText(/^Added\./)).toBeVisible();
}

test("the site has its publisher's name, logo, colour and words, as text", async ({ page }) => {
  await page.goto(site.url);
  await expect(page.locator(".brand")).toHaveText(TEXT);
  await expect(page).toHaveTitle(TEXT);
  await expect(page.locator('meta[property="og:title"]')).toHaveAttribute("content", TEXT);
  await expect(page.locator(".brand img")).toHaveJSProperty("naturalWidth", 90);
  await expect(page.locator(".example")).toHaveCount(1);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("h1 em")).toHaveCSS("color", "rgb(255, 255, 0)");
  await audit(page);

  await page.getByRole("link", { name: "About this site" }).click();
  await expectOnlyText(page);
  await expect(page.getByRole("link", { name: "desk@example.org" })).toHaveAttribute("href", "mailto:desk@example.org");
  await expect(page.locator(".holdings li")).toContainText([`${TEXT}, 2026 · SNES`]);
  await expect(page.locator(".holdings li")).toContainText([/Movie: walkthrough\.bk2 by \w/]);
  await audit(page);
  const notices = await page.getByRole("link", { name: "third-party notices" }).evaluate(({ href }) => href);
  expect(await (await page.request.get(notices)).text()).toMatch(/==== leptos v[^]*Permission is hereby granted/);
});

test("the first page leads to an exhibit, and that to its moments", async ({ page }) => {
  await page.goto(site.url);
  await page.locator(".featured a").click();
  await expect(heading(page)).toHaveText(TEXT);
  await expect(page.locator(".note")).toHaveText([TEXT, TEXT]);
  await expect(page.locator(".figure img")).toHaveCount(2);
  await expectOnlyText(page);
  await audit(page);
  await page.locator(".figure").last().click();
  expect(await settled(page)).toBe(run("replay", ids[1]).state_hash);
  await page.goto(`${site.url}#exhibit=lost`);
  await expect(page.getByRole("alert")).toContainText('no exhibit called "lost"');
});

test("a visitor's collection is kept in two tabs, shared, and published as an exhibit", async ({ page, context }) => {
  await open(page, ids[0]);
  await collect(page);
  await page.getByRole("link", { name: "Your collection" }).click();
  await page.getByLabel("Title", { exact: true }).fill("Mine <b>");
  await page.getByLabel("Introduction").fill(MARKDOWN);

  const other = await context.newPage();
  await open(other, ids[1]);
  const played = await play(other, "ArrowLeft", 10);
  await collect(other);
  await other.close();
  const notes = page.getByLabel("Note", { exact: true });
  await notes.first().fill(TEXT);
  await expect(notes).toHaveCount(2);
  await button(page, "Remove").first().click();
  await expect(notes).toHaveCount(1);
  await button(page, "Put it back").click();
  await expect(notes).toHaveCount(2);
  await button(page, "Move later").first().click();
  await expect(notes.last()).toHaveValue(TEXT);
  await page.reload();
  await expect(notes.last()).toHaveValue(TEXT);
  await audit(page);

  const [link, file] = [await copy(page, "Copy its link", "Link"), await download(page, "Download its file")];
  const expectShown = async () => {
    await expect(heading(page)).toHaveText("Mine <b>");
    await expect(page.locator(".note")).toHaveText(["", TEXT]);
    await expectOnlyText(page);
    await page.locator(".figure").first().click();
    expect(await settled(page)).toBe(played);
  };
  expect(link.startsWith(`${PUBLIC}#collection=`)).toBe(true);
  await page.goto(link.replace(PUBLIC, site.url));
  await expectShown();
  await page.locator("input[data-query]").setInputFiles({ name: "file", mimeType: "", buffer: readFileSync(file) });
  await expectShown();

  const path = join(folder, "library/exhibits.toml");
  appendFileSync(path, readFileSync(file));
  publish();
  await page.goto("about:blank");
  await page.goto(`${site.url}#exhibit=mine-b`);
  await expectShown();
  await page
    .locator("input[data-query]")
    .setInputFiles({ name: "a.exhibit.toml", mimeType: "", buffer: Buffer.from("[[") });
  await expect(page.getByRole("alert")).toContainText("a.exhibit.toml");
});

test("the page cites as the command does, with the public address", async ({ page }) => {
  await open(page, ids[0]);
  for (const [name, format] of Object.entries({ Citation: "text", BibTeX: "bibtex", "CSL-JSON": "csl" })) {
    const copied = await copy(page, name);
    expect(copied).toBe(run("cite", ids[0], "--format", format).citation);
    expect(copied).toContain(`${PUBLIC}#moment=${ids[0]}`);
  }
});

test("an atlas grows by new places, and Back finds it as it was", async ({ page }) => {
  await page.goto(`${site.url}#browse`);
  await page.locator(".game h2 a").click();
  const tiles = page.locator(".atlas a");
  await expect(page.locator(".atlas img")).toHaveCount(20);
  await expect(tiles.filter({ hasText: "Great Oak" }).first()).toBeVisible();
  await expect(page.locator(".atlas .reading").first()).toContainText("NEW GAME");
  await audit(page);
  await button(page, "Show more places").click();
  await expect(page.locator(".atlas img").nth(20)).toHaveJSProperty("naturalWidth", 256);
  await expect(tiles).toHaveCount(await page.locator(".atlas li").count());
  const count = await tiles.count();
  await tiles.last().click();
  await settled(page);
  await page.goBack();
  await expect(tiles).toHaveCount(count);
  await expect(tiles.last()).toBeInViewport();
});

test("a map has a legend, and thumbnails that fill in as it is zoomed", async ({ page }) => {
  await page.goto(`${site.url}#browse=${ids[0].split("/", 2).join("/")}`);
  await expect(page.locator(".legend li")).toHaveText(["Found first", "Found next", "Found last"]);
  const pictures = () => page.locator(".pin img").evaluateAll((all) => all.map(({ src }) => src));
  await expect.poll(async () => (await pictures()).length).toBeGreaterThan(8);
  await expect(page.locator(".pin img")).toHaveCount(await page.locator(".pin").count());
  const first = await pictures();
  await audit(page);
  const map = page.getByRole("application", { name: /^Map of the corpus/ });
  for (const key of ["+", "+"]) await map.press(key);
  await expect.poll(async () => (await pictures()).some((picture) => !first.includes(picture))).toBe(true);
});

test("a clip is the command's GIF, or a video with sound, and the console stays where it was", async ({
  page,
}, info) => {
  const state = await open(page, ids[1]);
  await page.getByText("Save a clip").click();
  await page.getByLabel("Seconds before").fill("99");
  await button(page, "Animated picture (.gif)").click();
  await expect(page.getByRole("alert")).toContainText("from 0 to 30 seconds");
  for (const side of ["before", "after"]) await page.getByLabel(`Seconds ${side}`).fill("1");
  run("clip", ids[1], info.outputPath("ours.gif"), "--before", "1", "--after", "1");
  const gif = readFileSync(await download(page, "Animated picture (.gif)"));
  expect(gif.equals(readFileSync(info.outputPath("ours.gif")))).toBe(true);

  const video = await download(page, "Video with sound");
  const decode = (...form) =>
    execFileSync("ffmpeg", ["-v", "error", "-i", video, ...form, "-"], { maxBuffer: 1 << 28 });
  const sound = decode("-f", "u8", "-ac", "1", "-ar", "8000");
  expect(sound.length).toBeGreaterThan(8000);
  expect(Math.max(...sound) - Math.min(...sound)).toBeGreaterThan(4);
  expect(decode("-f", "rawvideo", "-pix_fmt", "gray", "-s", "1x1", "-fps_mode", "passthrough").length).toBeGreaterThan(
    10,
  );
  await expect(player(page)).toHaveAttribute("data-state-hash", state);
  await audit(page);
});

test("a browser without sound records a silent video, and says so", async ({ page }) => {
  await open(page, ids[1]);
  await page.evaluate(() => Object.defineProperty(BaseAudioContext.prototype, "state", { value: "suspended" }));
  await page.getByText("Save a clip").click();
  for (const side of ["before", "after"]) await page.getByLabel(`Seconds ${side}`).fill("1");
  const video = await download(page, "Video with sound");
  await expect(page.getByRole("alert")).toContainText("The video will be silent");
  const streams = ["-v", "error", "-show_entries", "stream=codec_type", "-of", "csv=p=0", video];
  expect(String(execFileSync("ffprobe", streams))).toMatch(/^video\W*$/);
});
