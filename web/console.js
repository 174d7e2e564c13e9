// The controls around the canvas. src/bin/quarrel/page.rs calls what is exported.

import { addressOf, stageInAddress } from "./address.js";
import { forwardFiles } from "./files.js";
import { Stick } from "./stick.js";

export { parameter } from "./address.js";
export { download } from "./files.js";

/**
 * @typedef {{label: string, key: string}} Action
 * @typedef {{name: string, about: string, hint: string, actions: Action[], sticks: string[]}} Listing
 * @typedef {{stage: number} | {action: number} | {view: string} | "save"} Request
 * @typedef {{view: string, headline: string, detail: string, is_amiss: boolean, frame_rate: number}} Drawing
 * @typedef {{text: string, is_error: boolean}} Notice
 * @typedef {{stage: number, status: string, drawing: Drawing | null, notice: Notice | null}} Readout
 */

/** @type {Listing[]} */
let stages = [];
/** @type {Request[]} */
const requests = [];
let shownStage = -1;
const sticks = [new Stick(byId("steer")), new Stick(byId("aim"))];
const viewButtons = [...byId("views").querySelectorAll("button")];

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Leaves the page alone if nothing has changed, since this runs for every frame.
 * @param {string} id
 * @param {string} text
 */
function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * @param {"a" | "button"} tag
 * @param {string} label
 * @param {string} key
 * @returns {HTMLElement}
 */
function control(tag, label, key) {
  const element = document.createElement(tag);
  element.append(Object.assign(document.createElement("kbd"), { textContent: key }), label);
  return element;
}

/** @returns {string[]} */
function stageNames() {
  return stages.map((stage) => stage.name);
}

/**
 * A browser gives no click while another thumb is on a stick, so a second touch acts when it comes down.
 * @param {HTMLElement} button
 * @param {Request} request
 */
function askWith(button, request) {
  button.onclick = () => requests.push(request);
  button.addEventListener("touchstart", (event) => {
    if (event.touches.length < 2) return;
    event.preventDefault();
    requests.push(request);
  });
}

/** The keys go to whatever has the focus, and they are the demo's until Escape frees Tab for the page. */
function keepFocusOnCanvas() {
  addEventListener("mousedown", (event) => {
    if (event.target instanceof Element && event.target.closest("a, button, .stick")) event.preventDefault();
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && byId("open").focus());
  addEventListener("click", () => {
    if (getSelection()?.isCollapsed) document.querySelector("canvas")?.focus({ preventScroll: true });
  });
}

/**
 * Builds the controls.
 * @param {string} listings Each stage's {@link Listing}, as JSON.
 * @returns {number} The stage to start on.
 */
export function introduce(listings) {
  stages = JSON.parse(listings);
  for (const [stage, name] of stageNames().entries()) {
    const link = control("a", name, `${stage + 1}`);
    link.setAttribute("href", addressOf(stageNames(), stage));
    link.onclick = (event) => {
      // Those open a new tab or window.
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      requests.push({ stage });
    };
    document.querySelector("nav")?.append(link);
  }
  addEventListener("popstate", () => requests.push({ stage: stageInAddress(stageNames()) }));
  for (const button of viewButtons) askWith(button, { view: button.dataset.view ?? "" });
  askWith(byId("save"), "save");
  byId("open").onclick = () => byId("chooser").click();
  forwardFiles(/** @type {HTMLInputElement} */ (byId("chooser")));
  byId("fullscreen").hidden = !document.fullscreenEnabled;
  byId("fullscreen").onclick = () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  keepFocusOnCanvas();
  return stageInAddress(stageNames());
}

/** @returns {string} What the visitor has asked for since the last call, and the sticks' tilts, as JSON. */
export function listen() {
  return JSON.stringify({ requests: requests.splice(0), steer: sticks[0].tilt, aim: sticks[1].tilt });
}

/** @param {number} index */
function showStage(index) {
  const { name, about, hint, actions, sticks: purposes } = stages[index];
  if (stageInAddress(stageNames()) !== index) history.pushState(null, "", addressOf(stageNames(), index));
  document.title = `Quarrel: ${name}`;
  document.querySelectorAll("nav a").forEach((link, stage) => (link.ariaCurrent = stage === index ? "page" : null));
  write("name", name);
  write("about", about);
  write("hint", hint);
  const buttons = actions.map(({ label, key }) => control("button", label, key));
  buttons.forEach((button, action) => askWith(button, { action }));
  byId("actions").replaceChildren(...buttons);
  sticks.forEach((stick, thumb) => stick.setPurpose(purposes[thumb]));
  document.body.classList.add("started");
}

/** @param {string} readout A {@link Readout}, as JSON. */
export function show(readout) {
  /** @type {Readout} */
  const { stage, status, drawing, notice } = JSON.parse(readout);
  if (stage !== shownStage) showStage((shownStage = stage));
  write("status", status);
  write("headline", drawing?.headline ?? "");
  write("detail", drawing?.detail ?? "");
  write("rate", drawing?.frame_rate ? `${drawing.frame_rate} fps` : "");
  byId("headline").classList.toggle("amiss", drawing?.is_amiss ?? false);
  for (const button of viewButtons) {
    const pressed = `${button.dataset.view === drawing?.view}`;
    if (button.ariaPressed !== pressed) button.ariaPressed = pressed;
  }
  write("notice", notice?.text ?? "");
  byId("notice").toggleAttribute("hidden", !notice);
  byId("notice").classList.toggle("amiss", notice?.is_error ?? false);
}

/** @param {string} message Why the demo cannot go on. Only the first is shown, since the rest follow from it. */
export function fail(message) {
  if (byId("failure").hidden) write("failure", `The demo has stopped: ${message}`);
  byId("failure").hidden = false;
  byId("loading").hidden = true;
}
