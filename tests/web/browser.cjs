// Serves what web/build made and tests it in a browser: node browser.cjs SITE chromium|firefox
const assert = require("node:assert/strict");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { after, before, test } = require("node:test");
const playwright = require("playwright-core");

const [site, engine] = process.argv.slice(2);
const goldens = path.join(__dirname, "../goldens");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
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
  webgpu: { lack: () => {}, says: /shown by webgpu/ },
  // A new tab's blank page has no `navigator.gpu` in Firefox.
  gl: { lack: () => navigator.gpu && (navigator.gpu.requestAdapter = async () => null), says: /shown by gl/ },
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

// Runs `steps` on a page, which must end with no error in its console.
function inPage(name, address, kind, steps) {
  test(name, { timeout: PATIENCE }, async () => {
    const page = await browser.newPage({ viewport: { width: 1001, height: 563 }, hasTouch: true });
    const log = [];
    page.setDefaultTimeout(PATIENCE);
    page.on("console", (message) => log.push(`${message.type()}: ${message.text()}`));
    page.on("pageerror", (error) => log.push(`error: ${error}`));
    try {
      await page.addInitScript(BROWSERS[kind].lack);
      await page.goto(`http://127.0.0.1:${server.address().port}/${address}`);
      const errors = () => log.filter((line) => line.startsWith("error"));
      const until = async (what, holds) => {
        const deadline = Date.now() + PATIENCE / 2;
        while (!(await holds())) {
          assert.ok(Date.now() < deadline && !errors().length, `never saw ${what}`);
          await page.waitForTimeout(100);
        }
      };
      const said = (pattern, times = 1) => until(pattern, () => log.filter((line) => pattern.test(line)).length >= times);
      // A panic leaves the page's promise pending for ever, so its error ends the wait.
      const panic = new Promise((_, reject) => page.once("pageerror", reject));
      await Promise.race([steps({ page, until, said }), panic]);
      assert.deepEqual(errors(), []);
    } catch (error) {
      console.log(log.join("\n"));
      throw error;
    } finally {
      await page.close();
    }
  });
}

function drawGoldens(page, backend) {
  const names = fs.readdirSync(goldens);
  const files = Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(goldens, name), "base64")]));
  return page.evaluate(async ({ files, backend }) => {
    globalThis.golden = (name) => Uint8Array.from(atob(files[`${name}.png`]), (byte) => byte.charCodeAt(0));
    globalThis.nextTurn = () => new Promise((resolve) => setTimeout(resolve, 20));
    const module = await import("./web.js");
    await module.default();
    return backend ? module.on_the_gpu(backend, document.createElement("canvas")) : module.on_the_cpu();
  }, { files, backend });
}

function includes(lines, wanted) {
  for (const line of wanted) assert.ok(lines.includes(line), `no "${line}" in ${lines}`);
}

// One pixel of a screenshot, as RGBA. The browser decodes the PNG.
async function pixel(page, x, y) {
  const png = await page.screenshot({ clip: { x, y, width: 1, height: 1 } });
  return page.evaluate(async (bytes) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data];
  }, [...png]);
}

// Lets the page draw a few frames.
function frames(page, count) {
  return page.evaluate(async (count) => {
    while (count--) await new Promise(requestAnimationFrame);
  }, count);
}

inPage("the SIMD renderer draws the goldens", "blank", "none", async ({ page }) => {
  includes(await drawGoldens(page), ["turns cpu", "blends-and-tints cpu"]);
});

for (const kind of ["webgpu", "gl"]) {
  inPage(`${kind} draws the goldens`, "blank", kind, async ({ page }) => {
    includes(await drawGoldens(page, kind), ["turns cpu", "turns quads", "turns tiles", "blends-and-tints tiles", "split-screen quads", "blends-and-masks tiles", "lights quads", "lights tiles", "gliding tiles"]);
  });

  // Firefox 153 gives a page no more animation frames once it has drawn on a destroyed WebGPU
  // device. That takes no Quarrel to show, and a new device does not bring them back.
  const canLoseDevice = engine !== "firefox" || kind !== "webgpu";
  const name = `the demo on ${kind} answers a touch${canLoseDevice ? " and outlives its device" : ""}`;
  inPage(name, "index.html?turning&--renderer=gpu", kind, async ({ page, until, said }) => {
    // The top line, with the frame rate, is left out.
    const look = async () => (await frames(page, 3), page.screenshot({ clip: { x: 0, y: 60, width: 1001, height: 400 } }));
    const stillness = async () => {
      const [first, second, third] = [await look(), await look(), await look()];
      return first.equals(second) + second.equals(third);
    };
    await said(BROWSERS[kind].says);
    await said(/(quads|tiles) draws/);
    await until("the art turn", async () => (await stillness()) === 0);
    // Playwright cannot send a touch to an ordinary Firefox.
    await (engine === "firefox" ? page.mouse.click(500, 300) : page.touchscreen.tap(500, 300));
    await until("the tap pause it", async () => (await stillness()) === 2);
    const paused = await look();
    await page.screenshot({ path: path.join(site, `../${kind}.png`) });
    if (!canLoseDevice) return;

    await page.evaluate((kind) => {
      const canvas = document.querySelector("canvas");
      if (kind === "gl") canvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext();
      else canvas.getContext("webgpu").getConfiguration().device.destroy();
    }, kind);
    await said(BROWSERS[kind].says, 2);
    await until("the same picture", async () => paused.equals(await look()));
    assert.equal(await page.locator("canvas").count(), 1);
    await page.keyboard.press("Space");
    await until("the key start it again", async () => (await stillness()) === 0);
  });
}

let firstPicture;
for (const kind of ["none", "webgpu", "gl"]) {
  inPage(`the page's pixels on ${kind} are the same as on the others`, "index.html?turning&--frames=1", kind, async ({ page, until, said }) => {
    await said(BROWSERS[kind].says);
    // The canvas is doubled and centred, so its background starts here.
    const corner = async () => `${await pixel(page, 19, 100)} ${await pixel(page, 20, 100)}`;
    await until("the letterbox's edge", async () => (await corner()) === "0,0,0,255 86,104,126,255");
    firstPicture ??= await page.screenshot();
    await until("the same picture", async () => firstPicture.equals(await page.screenshot()));
  });
}
