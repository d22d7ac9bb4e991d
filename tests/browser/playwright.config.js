import { defineConfig } from "@playwright/test";

import { CHROMIUM, onPath } from "./support/command.js";

const firefox = onPath("firefox-esr", "firefox");
if (!firefox && !process.env.TEST_WORKER_INDEX) console.log("Firefox is not on PATH, so its tests are skipped.");

// Each test has a window of its own, for whose address bar Chromium would load two pages: more work than most tests.
const NO_ADDRESS_BAR = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup";

export default defineConfig({
  globalSetup: "./support/publish.js",
  outputDir: "../../test-results",
  forbidOnly: true,
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 40_000 },
  reporter: "list",
  projects: [
    { name: "chromium", use: { launchOptions: { ...CHROMIUM, args: [NO_ADDRESS_BAR] } } },
    firefox && {
      name: "firefox",
      testMatch: "main-path.spec.js",
      // This channel drives a stock Firefox, over WebDriver BiDi. Playwright is pinned, as later releases
      // send it a command that Firefox ESR does not know.
      use: { browserName: "firefox", channel: "moz-firefox", launchOptions: { executablePath: firefox } },
    },
  ].filter(Boolean),
});
