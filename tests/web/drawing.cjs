// What the demo does with a GPU, on WebGPU and on WebGL2.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { BROWSERS, drop, engine, frames, inPage, keepPicture } = require("./harness.cjs");

/** @typedef {import("playwright-core").Page} Page */

// A small canvas spares the software GPU.
const device = { viewport: { width: 880, height: 560 } };
const sword = fs.readFileSync(path.join(__dirname, "../../assets/sword.png"));

/**
 * @param {Page} page
 * @returns {Promise<Buffer>} A screenshot of the canvas.
 */
async function look(page) {
  await frames(page, 3);
  return page.screenshot({ clip: await page.locator("#quarrel").boundingBox() });
}

/** While `isFaulty` is set, the first pixel of whatever is read back from a GPU is wrong. */
function playFaultyDriver() {
  const spoil = (bytes) => globalThis.isFaulty && (bytes[0] ^= 1);
  const { getBufferSubData } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.getBufferSubData = function (target, offset, bytes, ...rest) {
    getBufferSubData.call(this, target, offset, bytes, ...rest);
    spoil(bytes);
  };
  if (!globalThis.GPUBuffer) return;
  const { getMappedRange } = GPUBuffer.prototype;
  GPUBuffer.prototype.getMappedRange = function (...range) {
    const bytes = getMappedRange.apply(this, range);
    if (this.usage & GPUBufferUsage.MAP_READ) spoil(new Uint8Array(bytes));
    return bytes;
  };
}

for (const kind of ["webgpu", "gl"]) {
  const { api, says } = BROWSERS[kind];

  // Firefox 153 gives a page no more animation frames once it has drawn on a destroyed WebGPU
  // device. That takes no Quarrel to show, and a new device does not bring them back.
  const canLoseDevice = engine !== "firefox" || kind !== "webgpu";
  const name = `the demo on ${kind} opens and saves files${canLoseDevice ? ", and outlives its device" : ""}`;
  inPage(name, { address: "index.html?turning&renderer=gpu", kind, device }, async ({ page, until, said, reads }) => {
    await reads("#headline", /^Drawn by the GPU$/);
    await reads("#detail", RegExp(`on ${api},`));
    await drop(page, "canvas", "sword.png", sword);
    await reads("#status", /^sword.png at/);
    await page.click("canvas");
    await reads("#status", /paused/);
    const paused = await look(page);
    await keepPicture(page, kind);

    await page.click("[data-view=cpu]");
    await reads("#headline", /^Drawn by the CPU$/);
    assert.ok(paused.equals(await look(page)), "the CPU draws another picture");
    await page.click("[data-view=gpu]");
    await reads("#headline", /^Drawn by the GPU$/);

    if (canLoseDevice) {
      await page.evaluate((kind) => {
        const canvas = document.querySelector("canvas");
        if (kind === "gl") canvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext();
        else canvas.getContext("webgpu").getConfiguration().device.destroy();
      }, kind);
      await said(says, 2);
      await until("the same picture", async () => paused.equals(await look(page)));
      assert.equal(await page.locator("canvas").count(), 1);
    }
    await page.keyboard.press("Space");
    await reads("#status", /degrees$/);
    await until("the art turn", async () => !paused.equals(await look(page)));

    if (engine !== "chromium") return;
    const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("p")]);
    const saved = JSON.parse(fs.readFileSync(await download.path(), "utf8"));
    assert.deepEqual([download.suggestedFilename(), saved.version, saved.size], ["quarrel-frame.json", 1, [480, 270]]);
    assert.ok(saved.draws.length > 2 && saved.draws.every((draw) => draw.sprite in saved.sheets));
  });

  inPage(`the variants stage on ${kind} denies no GPU that is still opening`, { address: "blank", kind, device }, async ({ page, reads }) => {
    await page.addInitScript(() => {
      const note = () => (globalThis.wasDenied ||= document.getElementById("status")?.textContent === "no GPU");
      new MutationObserver(note).observe(document, { childList: true, subtree: true });
    });
    await page.goto(new URL("index.html?variants&renderer=cpu", page.url()).href);
    await reads("#status", /spellings are exact/);
    assert.equal(await page.evaluate(() => wasDenied), false);
  });

  inPage(`the demo on ${kind} counts the pixels that a driver gets wrong`, { address: "index.html?turning&difference", kind, device }, async ({ page, reads }) => {
    await page.evaluate(playFaultyDriver);
    await reads("#detail", RegExp(`on ${api}. against the CPU. Frames compared: ([3-9]|\\d\\d+), with a difference: 0.`));
    await reads("#headline", /^0 of 129,600 pixels differ$/);
    await keepPicture(page, `${kind}-difference`);
    await page.evaluate(() => (globalThis.isFaulty = true));
    await reads("#headline", /^1 of 129,600 pixels differ$/);
    await page.evaluate(() => (globalThis.isFaulty = false));

    await page.click("[data-view=cpu]");
    await page.click("nav >> text=variants");
    await reads("#name", /variants/);
    // Left alone, it would go on to tiles by itself.
    await page.click("canvas");
    await reads("#status", RegExp(`^12 of 12 spellings are exact, as quads on ${api}$`));
    await keepPicture(page, `${kind}-variants`);
    await page.evaluate(() => (globalThis.isFaulty = true));
    await reads("#status", /^0 of 12 spellings/);
    await page.evaluate(() => (globalThis.isFaulty = false));
    await page.click("#actions button");
    await reads("#status", /^[1-9]\d* of \d+ spellings are exact, as tiles/);
  });
}

/**
 * One pixel of a screenshot. The browser decodes the PNG.
 * @param {Page} page
 * @param {number} x
 * @param {number} y
 * @returns {Promise<number[]>} Its RGBA.
 */
async function pixel(page, x, y) {
  const png = await page.screenshot({ clip: { x, y, width: 1, height: 1 } });
  return page.evaluate(async (bytes) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data];
  }, [...png]);
}

let firstPicture;
for (const kind of ["none", "webgpu", "gl"]) {
  inPage(`the page's pixels on ${kind} are the same as on the others`, { address: "index.html?turning&--frames=1", kind, device }, async ({ page, until, said }) => {
    await said(BROWSERS[kind].says);
    const { x, y, height } = await page.locator("#quarrel").boundingBox();
    await until("the stage's background", async () => `${await pixel(page, x + 3, Math.round(y + height / 2))}` === "86,104,126,255");
    firstPicture ??= await look(page);
    await until("the same picture", async () => firstPicture.equals(await look(page)));
  });
}
