// Answers from the browser's storage when the network cannot.
//
// Two kinds of cache, both named after the site's address so that two sites on one origin stay apart:
// the shell of one build, filled here, and the games kept offline, filled by the search worker.
// Nothing else is stored, so neither grows with use.

import { fetchWhole, isCore, isWhole, offlineFiles } from "./programs.js";

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

const SCOPE = worker.registration.scope;
const PREFIX = `moments ${new URL(SCOPE).pathname} `;
const SHELL = `${PREFIX}shell ${BUILD.id}`;
const KEPT = `${PREFIX}kept 1`;
const CATALOG = "data/catalog.bin";

/** How long a stored page or catalog waits for a fresher one on a failing connection. */
const PATIENCE_MS = 4000;

/**
 * @param {Cache} cache
 * @param {string[]} names
 */
async function store(cache, names) {
  await Promise.all(names.map(async (name) => cache.put(name, await fetchWhole(name))));
}

/**
 * The names of the programs' files that are kept offline, of whichever build.
 * @param {Cache} kept
 */
async function keptPrograms(kept) {
  const names = (await kept.keys()).map((request) => request.url.slice(SCOPE.length));
  return names.filter((name) => !name.startsWith("data/"));
}

/**
 * This build's files that take the place of those. The first release had every core inside its replay worker, and
 * left no record here of which were needed, so all are stored until games are next kept.
 * @param {string[]} held
 */
function successors(held) {
  const cores = held.filter(isCore).map((file) => file.slice(0, file.lastIndexOf("-")));
  return offlineFiles(cores.length ? cores : Object.keys(PROGRAMS));
}

async function install() {
  // Some hosts do not answer a folder's address with its page.
  const page = await fetch("index.html", { cache: "no-cache" });
  if (!(await page.clone().text()).includes(BUILD.id)) throw new Error("the site is being republished");
  const shell = await caches.open(SHELL);
  await shell.put(SCOPE, page);
  await store(shell, [...BUILD.shell, CATALOG]);
  // Workers and modules are fetched only for a visitor who keeps a game. While the first game is still being
  // stored the cache has none, and the search worker adds them.
  if (await caches.has(KEPT)) {
    const kept = await caches.open(KEPT);
    const held = await keptPrograms(kept);
    const missing = successors(held).filter((name) => !held.includes(name));
    if (held.length) await store(kept, missing);
  }
  await worker.skipWaiting();
}

async function activate() {
  for (const name of await caches.keys()) {
    if (name.startsWith(`${PREFIX}shell `) && name !== SHELL) await caches.delete(name);
  }
  if (await caches.has(KEPT)) {
    const kept = await caches.open(KEPT);
    const current = offlineFiles(Object.keys(PROGRAMS));
    for (const name of await keptPrograms(kept)) {
      if (!current.includes(name)) await kept.delete(name);
    }
  }
  await worker.clients.claim();
}

/** @param {string} address */
async function stored(address) {
  const from = (/** @type {string} */ cacheName) => caches.match(address, { cacheName, ignoreVary: true });
  return (await from(KEPT)) ?? (await from(SHELL));
}

/**
 * A stored answer, marked so that the page knows that the site is out of reach.
 * @param {Response} response
 */
function marked(response) {
  const headers = { "Content-Type": response.headers.get("Content-Type") ?? "", "Moments-Offline": "1" };
  return new Response(response.body, { headers });
}

/**
 * For the two files whose names are not hashes.
 * @param {Request} request
 * @param {string} address
 */
async function networkFirst(request, address) {
  const fresh = fetch(request).catch(() => Response.error());
  const fallback = await stored(address);
  if (!fallback) return fresh;
  const timeout = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, Response.error()));
  const response = /** @type {Response} */ (await Promise.race([fresh, timeout]));
  // A site that has been taken down stays open only to those who keep its games.
  const firstFailure = (await caches.has(KEPT)) ? 400 : 500;
  return response.type !== "error" && response.status < firstFailure ? response : marked(fallback);
}

/**
 * For a page that could not read the site's catalog.
 * @param {Request} request
 */
async function keptCatalog(request) {
  const catalog = await caches.match(CATALOG, { cacheName: KEPT, ignoreVary: true });
  return catalog ? marked(catalog) : fetch(request).catch(() => Response.error());
}

/**
 * Forgets a damaged copy, so that the page notices that a kept game lacks a file.
 * @param {Request} request
 * @param {string} name
 */
async function storageFirst(request, name) {
  // The page asks for a reload when a copy turned out to be damaged. Only scripts are not checked there.
  const copy = await stored(name);
  if (copy && request.cache !== "reload" && (!name.endsWith(".js") || (await isWhole(name, copy)))) return copy;
  if (copy && (await caches.has(KEPT))) await (await caches.open(KEPT)).delete(name, { ignoreVary: true });
  return fetch(request).catch(() => Response.error());
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
// Activation misses a worker that is just starting, and a page that is later reloaded with Shift.
worker.addEventListener("message", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(SCOPE)) return;
  const name = request.url.slice(SCOPE.length).replace(/[?#].*/, "");
  if (name === "" || name === "index.html") {
    event.respondWith(networkFirst(request, SCOPE));
  } else if (name === CATALOG) {
    event.respondWith(request.cache === "force-cache" ? keptCatalog(request) : networkFirst(request, CATALOG));
  } else {
    event.respondWith(storageFirst(request, name));
  }
});
