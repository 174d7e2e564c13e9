// Serves what web/build made, and runs each test on a page of its own.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { after, before, test } = require("node:test");
const playwright = require("playwright-core");

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {object} Setting
 * @property {string} address
 * @property {keyof typeof BROWSERS} kind
 * @property {import("playwright-core").BrowserContextOptions} [device]
 * @property {RegExp} [expected] Errors that the console may show.
 * @property {boolean} [chromiumOnly] Playwright can give an ordinary Firefox no fingers and no clipboard.
 */

/**
 * @typedef {object} Tools
 * @property {Page} page
 * @property {string[]} log The console's lines.
 * @property {(what: string | RegExp, holds: () => unknown) => Promise<void>} until
 * @property {(pattern: RegExp, times?: number) => Promise<void>} said Waits for a line in the console.
 * @property {(selector: string, pattern: RegExp) => Promise<void>} reads Waits for an element's text.
 */

const [site, engine] = process.argv.slice(2);
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".wasm": "application/wasm" };
const PATIENCE = 240_000;
const CHROMIUM_FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-unsafe-swiftshader",
  "--use-webgpu-adapter=swiftshader",
  // Without these a WebGPU canvas is missing from screenshots.
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--disable-background-networking",
];
const FIREFOX_PREFERENCES = {
  // Firefox keeps software drivers from both, and on Linux has WebGPU switched off.
  "webgl.force-enabled": true,
  "dom.webgpu.enabled": true,
  "gfx.webgpu.ignore-blocklist": true,
  // The page's address is a number, and Firefox is to reach nothing else.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
};
const LAUNCH = {
  chromium: { args: CHROMIUM_FLAGS },
  // That channel drives an ordinary Firefox, and not Playwright's patched one.
  firefox: { channel: "moz-firefox", headless: false, firefoxUserPrefs: FIREFOX_PREFERENCES },
};

// What each kind of browser lacks, and how the demo then says that it is shown.
const BROWSERS = {
  webgpu: { api: "WebGPU", lack: () => {}, says: /shown by webgpu/ },
  // A new tab's blank page has no `navigator.gpu` in Firefox.
  gl: { api: "WebGL2", lack: () => navigator.gpu && (navigator.gpu.requestAdapter = async () => null), says: /shown by gl/ },
  none: {
    lack: () => {
      delete Navigator.prototype.gpu;
      const getContext = HTMLCanvasElement.prototype.getContext;
      HTMLCanvasElement.prototype.getContext = function (kind, ...options) {
        return kind === "2d" ? getContext.call(this, kind, ...options) : null;
      };
    },
    says: /shown without a GPU/,
  },
};

const server = http.createServer((request, response) => {
  const name = path.basename(request.url.split("?")[0]);
  if (name === "blank") return response.writeHead(200, { "content-type": "text/html" }).end("<link rel=icon href=data:,>");
  fs.readFile(path.join(site, name), (error, bytes) => {
    response.writeHead(error ? 404 : 200, { "content-type": TYPES[path.extname(name)] ?? "" }).end(bytes);
  });
});
let browser;

before(async () => {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  browser = await playwright[engine].launch({ executablePath: process.env.BROWSER_PROGRAM, ...LAUNCH[engine] });
});
after(async () => {
  await browser?.close();
  server.close();
});

/**
 * Runs `steps` on a page, which must end with no error in its console but those that are `expected`.
 * @param {string} name
 * @param {Setting} setting
 * @param {(tools: Tools) => Promise<void>} steps
 */
function inPage(name, { address, kind, device, expected, chromiumOnly }, steps) {
  test(name, { timeout: PATIENCE, skip: chromiumOnly && engine !== "chromium" }, async () => {
    const page = await browser.newPage({ viewport: { width: 1001, height: 563 }, ...device });
    const log = [];
    page.setDefaultTimeout(PATIENCE);
    page.on("console", (message) => log.push(`${message.type()}: ${message.text()}`));
    page.on("pageerror", (error) => log.push(`error: ${error}`));
    try {
      await page.addInitScript(BROWSERS[kind].lack);
      await page.goto(`http://127.0.0.1:${server.address().port}/${address}`);
      const errors = () => log.filter((line) => line.startsWith("error") && !expected?.test(line));
      const until = async (what, holds) => {
        const deadline = Date.now() + PATIENCE / 2;
        while (!(await holds())) {
          assert.ok(Date.now() < deadline && !errors().length, `never saw ${what}`);
          await page.waitForTimeout(100);
        }
      };
      const said = (pattern, times = 1) => until(pattern, () => log.filter((line) => pattern.test(line)).length >= times);
      const reads = (selector, pattern) => until(`${pattern} in ${selector}`, async () => pattern.test(await page.textContent(selector)));
      // A panic leaves the page's promise pending for ever, so its error ends the wait.
      const panic = new Promise((_, reject) => page.once("pageerror", reject));
      await Promise.race([steps({ page, log, until, said, reads }), panic]);
      assert.deepEqual(errors(), []);
    } catch (error) {
      console.log(log.join("\n"), await page.innerText("body", { timeout: 5000 }).catch(String));
      throw error;
    } finally {
      await page.close();
    }
  });
}

/**
 * Lets the page draw a few frames.
 * @param {Page} page
 * @param {number} count
 * @returns {Promise<void>}
 */
function frames(page, count) {
  return page.evaluate(async (count) => {
    while (count--) await new Promise(requestAnimationFrame);
  }, count);
}

/**
 * Drops a file on an element, as a file manager does.
 * @param {Page} page
 * @param {string} selector
 * @param {string} name
 * @param {string | Uint8Array | number[]} bytes
 * @returns {Promise<void>}
 */
function drop(page, selector, name, bytes) {
  return page.locator(selector).evaluate((target, { name, bytes }) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    for (const type of ["dragover", "drop"]) {
      target.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
    }
  }, { name, bytes: [...Buffer.from(bytes)] });
}

/**
 * Gives a function that puts down, moves or lifts fingers.
 * @param {Page} page
 * @returns {Promise<(change: "Start" | "Move" | "End" | "Cancel", ...fingers: {id: number, x: number, y: number}[]) => Promise<unknown>>}
 */
async function fingers(page) {
  const session = await page.context().newCDPSession(page);
  return (change, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type: `touch${change}`, touchPoints });
}

/**
 * Presses keys, and says whether the browser was left to act on the last.
 * @param {Page} page
 * @param {string} keys
 * @returns {Promise<boolean>}
 */
async function isLeftToBrowser(page, keys) {
  await page.evaluate(() => addEventListener("keydown", (event) => (globalThis.lastKey = event), { capture: true }));
  await page.keyboard.press(keys);
  return page.evaluate(() => !lastKey.defaultPrevented);
}

/** Stands in for a gamepad, with the browser's standard layout. */
function plugInGamepad() {
  const fake = (kind, members) => Object.setPrototypeOf(members, kind.prototype);
  const buttons = Array.from({ length: 17 }, () => fake(GamepadButton, { pressed: false, touched: false, value: 0 }));
  globalThis.pad = fake(Gamepad, { id: "Test pad", index: 0, connected: true, mapping: "standard", timestamp: 0, axes: [0, 0, 0, 0], buttons });
  navigator.getGamepads = () => [pad.connected ? pad : null];
}

/**
 * Keeps a picture of the page beside the site, to be looked at.
 * @param {Page} page
 * @param {string} name
 * @returns {Promise<Buffer>}
 */
function keepPicture(page, name) {
  return page.screenshot({ path: path.join(site, `../${name}.png`) });
}

module.exports = { BROWSERS, drop, engine, fingers, frames, inPage, isLeftToBrowser, keepPicture, plugInGamepad };
