// Every renderer in a browser, held against the native goldens. The other side is goldens.rs.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { inPage } = require("./harness.cjs");

const goldens = path.join(__dirname, "../goldens");

/**
 * @param {import("playwright-core").Page} page
 * @param {string} [backend] Without one the CPU draws.
 * @returns {Promise<string[]>} Each golden that was drawn, with its renderer.
 */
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

/**
 * @param {string[]} lines
 * @param {string[]} wanted
 */
function includes(lines, wanted) {
  for (const line of wanted) assert.ok(lines.includes(line), `no "${line}" in ${lines}`);
}

inPage("the SIMD renderer draws the goldens", { address: "blank", kind: "none" }, async ({ page }) => {
  includes(await drawGoldens(page), ["turns cpu", "blends-and-tints cpu"]);
});

for (const kind of ["webgpu", "gl"]) {
  inPage(`${kind} draws the goldens`, { address: "blank", kind }, async ({ page }) => {
    includes(await drawGoldens(page, kind), ["turns cpu", "turns quads", "turns tiles", "blends-and-tints tiles", "split-screen quads", "blends-and-masks tiles", "lights quads", "lights tiles", "gliding tiles"]);
  });
}
