// What a game hears in a browser. The game is in input.rs.
const assert = require("node:assert/strict");
const { drop, fingers, frames, inPage, isLeftToBrowser, plugInGamepad } = require("./harness.cjs");

const device = { viewport: { width: 320, height: 180 }, hasTouch: true };

/**
 * @param {string} name
 * @param {(tools: import("./harness.cjs").Tools) => Promise<void>} steps
 */
function inGame(name, steps) {
  inPage(name, { address: "blank", kind: "none", device, expected: /gave up/, chromiumOnly: true }, async (tools) => {
    await tools.page.evaluate(async () => {
      const module = await import("./web.js");
      await module.default();
      module.listen();
    });
    await tools.said(/shown without a GPU/);
    await frames(tools.page, 3);
    await steps(tools);
  });
}

inGame("a game hears typing, an input method and the clipboard, and leaves shortcuts alone", async ({ page, until, said, log }) => {
  for (const keys of ["Control+f", "Meta+l", "Alt+ArrowUp", "F12"]) assert.ok(await isLeftToBrowser(page, keys), keys);
  for (const keys of ["Space", "Tab", "ArrowDown"]) assert.ok(!(await isLeftToBrowser(page, keys)), keys);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.keyboard.press("F3");
  await until("the copy", async () => (await page.evaluate(() => navigator.clipboard.readText())) === "from the game");
  await page.keyboard.press("F4");
  await said(/heard Paste\("from the game"\)/);
  await page.keyboard.press("Control+v");
  await said(/heard Paste\("from the game"\)/, 2);

  const hasFocus = (tag) => until(`the focus on ${tag}`, () => page.evaluate((tag) => document.activeElement.tagName === tag, tag));
  await page.keyboard.press("F1");
  await hasFocus("INPUT");
  assert.deepEqual(await page.locator("input").boundingBox(), { x: 40, y: 40, width: 200, height: 50 });
  // A dead key composes just as an input method does.
  const session = await page.context().newCDPSession(page);
  await page.keyboard.type("az");
  for (const [unfinished, finished] of [["^", "ê"], ["にほん", "日本"]]) {
    await session.send("Input.imeSetComposition", { text: unfinished, selectionStart: 1, selectionEnd: 1 });
    await until(unfinished, () => log.includes(`info: heard Composing("${unfinished}")`));
    await session.send("Input.insertText", { text: finished });
  }
  await page.keyboard.press("Backspace");
  await said(/heard Down\(Key\(Backspace\)\)/);
  await page.keyboard.press("Control+v");
  await said(/heard Paste\("from the game"\)/, 3);
  await page.keyboard.press("F2");
  await hasFocus("CANVAS");
  await page.keyboard.type("q");
  await said(/heard Up\(Key\(KeyQ\)\)/);
  const typed = log.map((line) => line.match(/heard Text\("(.*)"\)/)?.[1] ?? "").join("");
  assert.equal(typed, " azê日本q");
});

inGame("a game hears dead keys and an input method in fullscreen", async ({ page, until, said }) => {
  const session = await page.context().newCDPSession(page);
  await page.keyboard.press("F7");
  await until("fullscreen", () => page.evaluate(() => document.fullscreenElement?.contains(document.querySelector("canvas"))));
  await page.keyboard.press("F1");
  await until("the focus on the field", () => page.evaluate(() => document.activeElement.tagName === "INPUT"));
  for (const [unfinished, finished] of [["¨", "ë"], ["にほん", "日本"]]) {
    await session.send("Input.imeSetComposition", { text: unfinished, selectionStart: 1, selectionEnd: 1 });
    await said(RegExp(`heard Composing."${unfinished}"`));
    await session.send("Input.insertText", { text: finished });
    await said(RegExp(`heard Text."${finished}"`));
  }
  const [screen, canvas] = await page.evaluate(() =>
    [document.fullscreenElement, document.querySelector("canvas")].map((it) => it.getBoundingClientRect().toJSON()));
  assert.deepEqual(canvas, screen);
  await page.keyboard.press("F7");
  await until("the end of fullscreen", () => page.evaluate(() => !document.fullscreenElement));
});

inGame("a game hears fingers, files, a gamepad and a new size, and its error is shown", async ({ page, log, said, reads }) => {
  const touch = await fingers(page);
  await touch("Start", { id: 1, x: 50, y: 100 });
  await touch("Start", { id: 1, x: 50, y: 100 }, { id: 2, x: 250, y: 25 });
  await said(/heard Touch\(\d+, DVec2\(50.0, 5.0\)\)/);
  await said(/fingers 2/);
  await touch("End");
  await said(/heard Lift/, 2);
  await touch("Start", { id: 1, x: 50, y: 100 });
  const before = log.length;
  await touch("Cancel");
  await said(/heard CancelTouch/);
  assert.ok(!log.includes("info: heard Cancel", before));

  await drop(page, "canvas", "é.bin", [0, 255, 7]);
  await said(/heard File\("é.bin"\)/);
  await said(/read \[0, 255, 7\]/);

  await page.evaluate(plugInGamepad);
  await said(/heard Gamepad\(0, Connected\)/);
  await page.evaluate(() => {
    Object.assign(pad.buttons[0], { pressed: true, value: 1 });
    pad.axes = [0, -1, 0, 0];
  });
  await said(/heard Gamepad\(0, Down\(South\)\)/);
  await said(/heard Gamepad\(0, Stick\(Left, DVec2\(-?0.0, -1.0\)\)\)/);
  await page.evaluate(() => (pad.connected = false));
  await said(/heard Gamepad\(0, Disconnected\)/);

  await page.setViewportSize({ width: 420, height: 180 });
  await said(/heard Resized\(UVec2\(84, 36\)\)/);
  await page.keyboard.press("Escape");
  await reads("[role=alert]", /^error: <b>the game gave up<\/b>$/);
});
