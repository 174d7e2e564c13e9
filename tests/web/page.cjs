// The demo's page: its address, its controls on a desk and on a phone, and its errors.
const assert = require("node:assert/strict");
const path = require("node:path");
const { drop, fingers, frames, inPage, isLeftToBrowser, keepPicture, plugInGamepad } = require("./harness.cjs");

/** @typedef {import("playwright-core").Page} Page */

const kind = "none";
/** @param {Page} page */
const query = (page) => page.evaluate(() => location.search);

inPage("the address follows the stage, and a click does one thing", { address: "index.html?utm_source=x&storm=&renderer=<b>", kind }, async ({ page, reads }) => {
  await reads("#status", /shots in/);
  await reads("#notice", /renderer is unused: "<b>" is not a renderer/);
  await reads("#headline", /^Drawn by the CPU$/);
  await reads("#detail", /^That is because the browser gives the page no working GPU.$/);

  await page.click("nav >> text=turning");
  await reads("#status", /degrees$/);
  assert.equal(await query(page), "?turning&utm_source=x&renderer=%3Cb%3E");
  const { x, y, width } = await page.locator("#quarrel").boundingBox();
  await page.mouse.click(x + width + 6, y + 50);
  for (const keys of ["Control+g", "Control+2", "Alt+Space"]) assert.ok(await isLeftToBrowser(page, keys), keys);
  await frames(page, 5);
  assert.match(await page.textContent("#status"), /degrees$/);
  assert.equal(await page.textContent("[aria-pressed=true]"), "CPU");

  // A button must not keep the focus, or the key would press it again as well.
  await page.click("#actions >> text=Pause");
  await reads("#status", /paused$/);
  await page.keyboard.press("Space");
  await reads("#status", /degrees$/);
  await page.keyboard.press("Tab");
  await reads("#name", /creator/);
  assert.match(await query(page), /^\?creator&utm_source=x/);
  await page.evaluate(() => history.back());
  await reads("#name", /turning/);
  await page.keyboard.press("Shift+Tab");
  await reads("#name", /storm/);

  await page.keyboard.press("Escape");
  assert.ok(await isLeftToBrowser(page, "Tab"));
  await page.click("header");

  await page.keyboard.press("6");
  await reads("#status", /^no GPU$/);
  await page.click("[data-view=difference]");
  await reads("#detail", /neither WebGPU nor WebGL2/);
  assert.equal(await page.textContent("#headline"), "No GPU picture to compare");
});

inPage("a link to a path that cannot draw says so, and the page goes on", { address: "index.html?turning&renderer=tiles", kind }, async ({ page, reads }) => {
  await reads("#notice", /^tiles cannot draw this frame exactly: .*no working GPU/);
  await reads("#headline", /^Drawn by the CPU$/);
  await keepPicture(page, "refused");
  await page.click("#actions >> text=Pause");
  await reads("#status", /paused$/);
  await page.click("nav >> text=town");
  await reads("#name", /town/);
  assert.equal(await page.locator("[role=alert]:visible").count(), 0);
});

inPage("the demo takes the clipboard, files and a gamepad", { address: "index.html?creator", kind, chromiumOnly: true }, async ({ page, until, said, reads }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const copy = (text) => page.evaluate((text) => navigator.clipboard.writeText(text), text);
  // Each way of drawing that is tried gets a canvas of its own.
  await said(/shown without a GPU/);
  await frames(page, 3);
  await copy("1-1-1.2-1-1.2-1.1-1.2-0-3");
  await page.keyboard.press("Control+v");
  await reads("#status", /^1-1-1.2-1-1.2-1.1-1.2-0-3,/);
  await copy("2-1-1.4-1-1.2-2.1-3.2-0-2");
  await page.click("#actions >> text=Paste");
  await reads("#status", /^2-1-1.4-1-1.2-2.1-3.2-0-2,/);
  await copy("");
  await page.click("#actions >> text=Copy");
  await until("the code", async () => (await page.evaluate(() => navigator.clipboard.readText())) === "2-1-1.4-1-1.2-2.1-3.2-0-2");

  await drop(page, "canvas", "<i>notes.png", "not a picture");
  await reads("#notice", /^<i>notes.png: /);
  await drop(page, "canvas", "wrong.wgsl", "fn effect(texel: Texel) -> vec4f {\n  return nowhere;\n}");
  await reads("#notice", /wrong.wgsl:2.*nowhere/s);
  assert.equal(await page.textContent("#name"), "creator");
  await drop(page, "header", "blue.wgsl", "fn effect(texel: Texel) -> vec4f { return source(texel.at).bgra; }");
  await reads("#status", /^blue.wgsl on the whole picture$/);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#open")]);
  await chooser.setFiles(path.join(__dirname, "../../assets/sword.png"));
  await reads("#status", /^sword.png at/);

  await page.evaluate(plugInGamepad);
  for (const [button, selector, pattern] of [[0, "#status", /paused$/], [5, "#name", /creator/]]) {
    await frames(page, 2);
    await page.evaluate((button) => Object.assign(pad.buttons[button], { pressed: true, value: 1 }), button);
    await reads(selector, pattern);
  }
});

/**
 * Every control must be in view, large enough for a finger, and clear of the others and of the picture.
 * @param {Page} page
 */
async function checkLayout(page) {
  const { width, height } = page.viewportSize();
  const boxes = await page.$$eval("#quarrel, a, button, .stick", (all) =>
    all.filter((it) => it.offsetWidth).map((it) => ({ name: it.id || it.textContent, ...it.getBoundingClientRect().toJSON() })));
  for (const box of boxes) {
    assert.ok(box.left >= 0 && box.top >= 0 && box.right <= width + 0.5 && box.bottom <= height + 0.5, `${box.name} is out of view`);
    assert.ok(Math.min(box.width, box.height) >= 36, `${box.name} is too small`);
    const overlaps = (it) => it !== box && it.left < box.right && box.left < it.right && it.top < box.bottom && box.top < it.bottom;
    assert.equal(boxes.find(overlaps)?.name, undefined, `${box.name} is covered`);
  }
}

const UPRIGHT = { width: 390, height: 664 };
const SIDEWAYS = { width: 750, height: 342 };
const phone = { viewport: UPRIGHT, hasTouch: true, isMobile: true };

inPage("a phone plays with two thumbs, held either way", { address: "index.html?creator", kind, device: phone, chromiumOnly: true }, async ({ page, until, reads }) => {
  const touch = await fingers(page);
  const on = async (selector, id, across = 0.5, down = 0.5) => {
    const { x, y, width, height } = await page.locator(selector).boundingBox();
    return { id, x: x + width * across, y: y + height * down };
  };
  const holdEachWay = async (stage) => {
    await reads("#name", RegExp(stage));
    for (const [way, viewport] of Object.entries({ sideways: SIDEWAYS, upright: UPRIGHT })) {
      await page.setViewportSize(viewport);
      await checkLayout(page);
      await keepPicture(page, `${stage}-${way}`);
    }
  };
  await holdEachWay("creator");
  // An arrow takes a thumb anywhere within 36 pixels. The first tap chooses a row, and stops the script.
  const canvas = await page.locator("canvas").boundingBox();
  const tapNear = (x, y, off) => page.touchscreen.tap(canvas.x + (x * canvas.width) / 480 + off, canvas.y + (y * canvas.height) / 270 + off);
  await tapNear(300, 107, 0);
  const outfit = async () => (await frames(page, 5), (await page.textContent("#status")).split(",")[0]);
  const first = await outfit();
  for (const off of [-17.5, 17.5]) {
    await tapNear(354.5, 159.5, off);
    await until("another outfit", async () => (await outfit()) !== first);
    await tapNear(309.5, 159.5, off);
    await until("the first outfit", async () => (await outfit()) === first);
  }
  await page.tap("nav >> text=turning");
  await reads("#status", /degrees$/);
  await page.tap("canvas");
  await reads("#status", /paused$/);
  await page.tap("nav >> text=archery");
  await holdEachWay("archery");

  const [left, more, right] = [await on("#steer", 1, 0.9), await on("#actions >> text=More", 2), await on("#aim", 3, 0.7, 0.2)];
  await touch("Start", left);
  await touch("Start", left, more);
  await touch("End", more);
  await reads("#status", / 120 to a volley/);
  await touch("Start", left, right);
  // The far armies keep about 2,000 arrows in the air, so only those volleys can bring so many.
  await reads("#status", /^(2,[5-9]|3,\d)\d\d arrows/);
  const { steer } = JSON.parse(await page.evaluate(async () => (await import("./console.js")).listen()));
  assert.ok(steer[0] > 0.9, `the left stick is at ${steer}`);
});

inPage("a program that cannot start, or that panics, says so", { address: "blank", kind, expected: /WebAssembly|panicked|unreachable/, chromiumOnly: true }, async ({ page, reads }) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ contentType: "application/wasm", body: "damaged" }));
  await page.goto(new URL("index.html", page.url()).href);
  await reads("#failure", /^The demo has stopped: .*WebAssembly/);
  assert.ok(await page.isVisible("#failure"));

  await page.unrouteAll();
  // The program cannot do without a clock.
  await page.addInitScript(() => Object.defineProperty(globalThis, "performance", { value: undefined }));
  await page.reload();
  await reads("#failure", /^The demo has stopped: panicked at .*Performance/s);
});
