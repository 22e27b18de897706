// Chromium under remote control. Its arguments are playwright-core's folder and the browser's path.
// It runs each step that arrives as a line of JSON, and prints a line for each.

import { createRequire } from "node:module";
import process from "node:process";
import { createInterface } from "node:readline";

const [folder, executablePath] = process.argv.slice(2);
const { chromium } = createRequire(`${folder}/`)("playwright-core");

const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"],
});
const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
// It only ends a hung test.
context.setDefaultTimeout(240_000);

const faults = [];
const requests = [];
context.on("weberror", (failure) => faults.push(String(failure.error())));
context.on("console", (message) => {
  // The browser logs each 4xx and each broken connection, which the page deals with.
  const isFault = message.type() === "error" && !message.text().startsWith("Failed to load");
  if (isFault) faults.push(message.text());
});
context.on("request", (request) => requests.push(request.url()));
context.on("dialog", (dialog) => dialog.accept());
let page = await context.newPage();

const first = (selector) => page.locator(selector).first();
const steps = {
  open: async (url) => void (await page.goto(url)),
  openTab: async (url) => {
    page = await context.newPage();
    await page.goto(url);
  },
  reload: async () => void (await page.reload()),
  resize: (width, height) => page.setViewportSize({ width, height }),
  prefer: (colorScheme) => page.emulateMedia({ colorScheme }),
  click: (selector) => first(selector).click(),
  fill: (selector, text) => first(selector).fill(text),
  select: (selector, value) => first(selector).selectOption(value),
  attach: (path) => first("input[type=file]").setInputFiles(path),
  press: (key) => page.keyboard.press(key),
  write: (text) => page.keyboard.type(text),
  see: (selector) => first(selector).waitFor(),
  lose: (selector) => first(selector).waitFor({ state: "hidden" }),
  texts: (selector) => page.locator(selector).allTextContents(),
  evaluate: (expression) => page.evaluate(expression),
  download: async (selector) => {
    const [download] = await Promise.all([page.waitForEvent("download"), first(selector).click()]);
    return download.path();
  },
  faults: () => faults,
  requests: () => requests,
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...args] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: await steps[name](...args) }));
  } catch (error) {
    const shown = await page.evaluate("document.body.innerText");
    console.log(JSON.stringify({ error: [error, ...faults, "The page:", shown].join("\n") }));
  }
}
await browser.close();
