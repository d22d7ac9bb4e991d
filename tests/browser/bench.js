// Measures the page on a published site: node tests/browser/bench.js SITE [MOMENT | FOLDER | VIDEO.mp4 | WORDS.txt | bots | blend | atlas=GAME]
// With a moment's id, it measures only the opening of that moment; with a folder, only a search for each picture in it.
// A video is searched for whole, and a text file has a search for words on each line.
// With `bots`, it measures the suggestions of the editor of bots, and with `blend` the blending of levels.
// With `atlas=GAME`, it measures a first visit to that atlas.
// ROUNDS=17 in the environment makes the searches three times as many.
// The figures' meanings are in docs/figures.md.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { chromium } from "@playwright/test";

import { CHROMIUM, serve } from "./support/command.js";
import { openTab } from "./support/tab.js";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const PLAY_SECONDS = 5;
const OPENED = '[data-replay="exact"], [data-rom]';

const [site, subject] = process.argv.slice(2);
if (!site)
  throw new Error("usage: npm run bench -- SITE [MOMENT | FOLDER | VIDEO.mp4 | WORDS.txt | bots | blend | atlas=GAME]");

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const report = (name, value, unit = "", digits = 0) => console.log(name.padEnd(50), value.toFixed(digits), unit);

function reportTimes(name, times) {
  report(`${name}: median`, median(times), "ms");
  report(`${name}: slowest of ${times.length}`, Math.max(...times), "ms");
}

/** Runs in the page. Playwright's own locators would add to the tasks and the memory that are measured. */
function instrument() {
  const longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries())).observe({ type: "longtask" });

  const start = AudioBufferSourceNode.prototype.start;
  let [end, gaps] = [0, -1];
  AudioBufferSourceNode.prototype.start = function (when) {
    if (Math.abs(when - end) > 1e-6) gaps++;
    end = when + this.buffer.duration;
    start.call(this, when);
  };

  const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  const frame = () => Number(document.querySelector("[data-frame]").dataset.frame);
  /** Gives the time at which the page has a match for `selector`. */
  const appears = (selector) =>
    new Promise((resolve) => {
      const look = () => document.querySelector(selector) && (observer.disconnect(), resolve(performance.now()));
      const observer = new MutationObserver(look);
      observer.observe(document, { subtree: true, childList: true, attributes: true });
      look();
    });

  window.bench = {
    appears,
    /** Clicks an element, and gives the milliseconds until each of `awaited` appears. */
    async click(target, index, ...awaited) {
      await appears(target);
      await sleep(0.05);
      const start = performance.now();
      document.querySelectorAll(target)[index].click();
      return (await Promise.all(awaited.map(appears))).map((time) => time - start);
    },
    /** Chooses a picture, and gives the milliseconds until `awaited` appears. */
    async choose(base64, name, awaited) {
      const [input, chosen] = [document.querySelector("[data-query]"), new DataTransfer()];
      chosen.items.add(new File([Uint8Array.fromBase64(base64)], name));
      input.files = chosen.files;
      await sleep(0.2);
      const start = performance.now();
      input.dispatchEvent(new Event("change", { bubbles: true }));
      return (await appears(awaited)) - start;
    },
    /** Gives the milliseconds from now until `awaited` appears. */
    async until(awaited) {
      const start = performance.now();
      return (await appears(awaited)) - start;
    },
    async follow(fragment, awaited) {
      const start = performance.now();
      location.hash = fragment;
      return (await appears(awaited)) - start;
    },
    async play(seconds) {
      await sleep(1);
      const [from, start, before] = [frame(), performance.now(), gaps];
      await sleep(seconds);
      return { rate: ((frame() - from) * 1000) / (performance.now() - start), gaps: gaps - before };
    },
    /** Sets a field, and gives the milliseconds until the level that comes of that has been drawn. */
    async blend(target, value) {
      await sleep(0.05);
      const [field, start] = [document.querySelector(target), performance.now()];
      field.value = value;
      for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, { bubbles: true }));
      await appears('[data-blend="working"]');
      await appears('[data-blend]:not([data-blend="working"])');
      await new Promise(requestAnimationFrame);
      return performance.now() - start;
    },
    async press(target, key) {
      document.querySelector(target).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      await sleep(0.02);
    },
    suggestionTime: () => Number(document.querySelector("[data-suggestions]").dataset.suggestions),
    count: (selector) => document.querySelectorAll(selector).length,
    read: (selector) => document.querySelector(selector).textContent,
    longTasks: () => longTasks.map(({ duration, startTime }) => `${duration} ms at ${(startTime / 1000).toFixed(2)} s`),
  };
}

/** The folder in /proc of each renderer. The largest holds the page and its workers. Linux only. */
async function renderers(session) {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo.filter(({ type }) => type === "renderer").map(({ id }) => `/proc/${id}`);
}

async function tabMegabytes(session) {
  const anonymous = (folder) => Number(readFileSync(`${folder}/status`, "utf8").match(/RssAnon:\s+(\d+)/)[1]) / 1000;
  return Math.max(...(await renderers(session)).map(anonymous));
}

/** The CPU time that the page's workers have had so far. */
async function workerMilliseconds(session) {
  const threads = (folder) => readdirSync(`${folder}/task`).map((id) => `${folder}/task/${id}`);
  return (await renderers(session))
    .flatMap(threads)
    .filter((thread) => readFileSync(`${thread}/comm`, "utf8").startsWith("DedicatedWorker"))
    .reduce((sum, thread) => sum + parseInt(readFileSync(`${thread}/schedstat`, "utf8")) / 1e6, 0);
}

async function measureDownloads(url) {
  const page = await browser.newPage();
  await page.addInitScript(instrument);
  const requests = [];
  page.context().on("request", (request) => request.url().startsWith(url) && requests.push(request));
  /** What a host that compresses would have sent of these files. */
  const kilobytes = (requests) => {
    const names = new Set(requests.map((request) => request.url().slice(url.length).split("#")[0] || "index.html"));
    return [...names].reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length / 1000, 0);
  };
  await page.goto(url);
  await page.locator(".example").first().waitFor();
  const isPage = (request) => !/-worker|\/data\/|logo-\d/.test(request.url());
  report("Download until interactive, gzipped", kilobytes(requests.filter(isPage)), "KB");
  report("The catalog, which follows", kilobytes(requests.filter((of) => of.url().endsWith("catalog.bin"))), "KB");

  const [first, refined] = await page.evaluate(async () => {
    const times = [".scenes a", "[data-moment-id]"].map(window.bench.appears);
    document.querySelector(".example").click();
    return (await Promise.all(times)).map((time) => performance.timeOrigin + time);
  });
  await page.waitForTimeout(2000);
  // What a worker asks for just after it has sent the first results is for refining them.
  const until = (time) => kilobytes(requests.filter((request) => request.timing().startTime < time));
  report("Download until the first results, at most", until(first), "KB");
  report("Download until the refined results", until(refined), "KB");
  report("The same with their pictures and the graph", kilobytes(requests), "KB");
  await page.context().close();
}

async function measureSearches(call) {
  const [firsts, searches, replays] = [[], [], []];
  await call("appears", ".example");
  const examples = await call("count", ".example");
  for (let round = 0; round <= ROUNDS; round++) {
    for (let index = 0; index < examples; index++) {
      const [first, search] = await call(
        "click",
        ".example",
        index,
        ".scenes a",
        "[data-moment-id]",
        ".answers section",
      );
      const [replay] = await call("click", "[data-moment-id]", 0, OPENED);
      // The first round fetches the files.
      if (round > 0) {
        firsts.push(first);
        searches.push(search);
        if (!(await call("count", "[data-rom]"))) replays.push(replay);
      }
      await call("click", ".brand", 0, ".example");
    }
  }
  reportTimes("Warm search, to first results", firsts);
  reportTimes("Warm search, to refined results", searches);
  if (replays.length) reportTimes("Opening a moment, click to exact", replays);
}

async function measurePlay(tab, call) {
  await call("click", ".example", 0, "[data-moment-id]");
  await call("click", "[data-moment-id]", 0, OPENED);
  if (await call("count", "[data-rom]")) return;
  for (const name of ["Play with sound", "The same with the lab and objects"]) {
    await tab.key("keyDown", "ArrowRight");
    const { rate, gaps } = await call("play", PLAY_SECONDS);
    report(name, rate, `frames a second, ${gaps} gaps in the sound`, 1);
    await tab.key("keyUp", "ArrowRight");
    await tab.key("keyDown", "Escape");
    if (await call("count", ".lab")) break;
    await call("click", ".tabs button", 1, ".memory");
    await call("click", '[title="Show moving objects"]', 0, ".objects:not(:empty)");
  }
  report("Finding moving objects", Number((await call("read", ".objects")).match(/([\d.]+) ms/)[1]), "ms a frame", 2);
}

async function visitOtherPages(call) {
  await call("follow", "browse", ".plot.map");
  await call("click", ".links a", 0, ".plot.tree");
  await call("click", ".zoom button", 0);
  await call("follow", "storage", ".rows button");
}

async function measurePictures(call, folder) {
  await call("click", ".example", 0, "[data-moment-id]");
  const [cold, compute, warm, exact] = [[], [], [], []];
  const search = async (name, times) => {
    await call("click", ".brand", 0, ".example");
    const before = await workerMilliseconds(session);
    times.push(await call("choose", readFileSync(join(folder, name), "base64"), name, "[data-moment-id]"));
    const spent = (await workerMilliseconds(session)) - before;
    if (await call("count", ".very-frame")) {
      const time = await call("until", ".pinpointed");
      if (times === cold) exact.push(time);
    }
    await call("appears", ".answers section");
    return spent;
  };
  for (const name of readdirSync(folder)) {
    compute.push(await search(name, cold));
    await search(name, warm);
  }
  reportTimes("Search with its downloads", cold);
  reportTimes("The workers' CPU time for that", compute);
  reportTimes("The same search again", warm);
  if (exact.length) reportTimes("From the results to the exact frame", exact);
}

async function measureVideo(call, path) {
  await call("click", ".example", 0, "[data-moment-id]");
  const time = await call("choose", readFileSync(path, "base64"), "video.mp4", '[data-video="done"]');
  report("Searching for the whole video", time / 1000, "s", 1);
  console.log(await call("read", ".video > .hint:not(.colours)"));
}

async function measureWords(call, path) {
  const times = [];
  for (const words of readFileSync(path, "utf8").trim().split(/\r?\n/)) {
    await call("follow", "storage", ".rows");
    times.push(await call("follow", `search&words=${encodeURIComponent(words)}`, "[data-match]"));
  }
  reportTimes("Words, with their downloads, after the first", times.slice(1));
}

/** Takes each of the first 20 bots of the shelf, and deletes its outer states one by one. */
async function measureSuggestions(call) {
  await call("follow", "bots", "[data-suggestions]");
  await call("click", ".finding summary", 1, ".bot-cards");
  const [cards, times] = [20, []];
  for (let card = 0; card < cards; card++) {
    await call("click", "details .bot-cards button", 2 * card, ".state");
    for (let left = await call("count", ".state"); left > 1; left--) {
      times.push(await call("suggestionTime"));
      await call("click", ".state", 0, ".inspector");
      await call("press", ".state", "Delete");
      if ((await call("count", ".state")) === left) throw new Error("the state was not deleted");
    }
  }
  report("A query for suggestions: median", median(times), "ms", 2);
  report("The same: 95th percentile", times.toSorted((a, b) => a - b)[Math.floor(0.95 * times.length)], "ms", 2);
  report(`The same: slowest of ${times.length}`, Math.max(...times), "ms", 2);
}

async function measureBlending(call) {
  report("The first level, with its downloads", await call("follow", "blend", '[data-blend$="playable"]'), "ms");
  for (const tiles of [32, 64, 256]) {
    const times = [];
    if (tiles > 32) await call("blend", ".settings select", `${tiles} tiles`);
    for (let position = 1; position < 100; position += 2) times.push(await call("blend", ".slider input", position));
    reportTimes(`A move of the slider, ${tiles} tiles`, times);
  }
  const [started] = await call("click", ".blend .primary", 0, '[data-replay="exact"]');
  report("From Play until the level runs, with downloads", started, "ms");
}

/** From a link, with nothing cached, until the first page of places has its pictures. */
async function measureAtlas(url) {
  const [times, names] = [[], new Set(["index.html"])];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage({ serviceWorkers: "block" });
    page.context().on("request", (request) => names.add(request.url().slice(url.length).split("#")[0] || "index.html"));
    await page.addInitScript(instrument);
    await page.goto(`${url}#${subject}`, { waitUntil: "commit" });
    times.push(await page.evaluate(() => window.bench.appears(".atlas li:last-child img")));
    await page.close();
  }
  reportTimes("A first visit to the atlas", times);
  const files = [...names].filter((name) => existsSync(join(site, name)));
  const bytes = files.reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length, 0);
  report("Its downloads with the page's, gzipped", bytes / 1000, "KB");
}

async function measureOpening(call, moment) {
  await call("appears", ".rows");
  const times = [];
  for (let round = 0; round <= ROUNDS; round++) {
    await call("follow", "storage", ".rows");
    times.push(await call("follow", `moment=${moment}`, '[data-replay="exact"]'));
  }
  report("Opening it first, with its downloads", times[0], "ms");
  reportTimes("Opening it again", times.slice(1));
}

const server = await serve(site);
const browser = await chromium.launch(CHROMIUM);
const session = await browser.newBrowserCDPSession();
const memory = [];
// A process that ends between the two looks at it costs one sample.
const sample = () => tabMegabytes(session).then(memory.push.bind(memory), () => {});
let sampler;
try {
  if (!subject) await measureDownloads(server.url);
  const tab = await openTab(session, instrument);
  const call = (name, ...args) => tab.evaluate(`bench.${name}(...${JSON.stringify(args)})`);
  if (process.platform === "linux") sampler = setInterval(sample, 500);
  const isMoment = subject && !existsSync(subject);
  const isWords = subject?.endsWith(".txt");
  await tab.goto(server.url + (isMoment || isWords ? "#storage" : ""));
  if (subject?.startsWith("atlas=")) {
    await measureAtlas(server.url);
  } else if (subject === "bots") {
    await measureSuggestions(call);
  } else if (subject === "blend") {
    await measureBlending(call);
  } else if (isMoment) {
    await measureOpening(call, subject);
  } else if (isWords) {
    await measureWords(call, subject);
  } else if (subject?.endsWith(".mp4")) {
    await measureVideo(call, subject);
  } else if (subject) {
    await measurePictures(call, subject);
  } else {
    await measureSearches(call);
    await measurePlay(tab, call);
    await visitOtherPages(call);
  }
  const longTasks = await call("longTasks");
  report(
    "Tasks over 50 ms on the page's thread",
    longTasks.length,
    longTasks.length ? `(${longTasks.join(", ")})` : "",
  );
  if (memory.length) report("Memory of the tab, at its highest", Math.max(...memory), "MB");
} finally {
  clearInterval(sampler);
  await browser.close();
  await server.stop();
}
