// A stick for one thumb.

export class Stick {
  /** @type {HTMLElement} */
  #element;
  /** @type {[number, number]} */
  #tilt = [0, 0];

  /** @param {HTMLElement} element A disc, whose child is the knob. */
  constructor(element) {
    this.#element = element;
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      this.#follow(event);
    };
    element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && this.#follow(event);
    element.onpointerup = element.onlostpointercapture = () => this.#lean(0, 0);
    // A long press would open a menu.
    element.oncontextmenu = () => false;
  }

  /** @returns {[number, number]} Right and down, with a length of at most 1. */
  get tilt() {
    return this.#tilt;
  }

  /** @param {string | undefined} purpose What it does. With none it is hidden. */
  setPurpose(purpose) {
    this.#element.hidden = !purpose;
    this.#element.children[0].textContent = purpose ?? "";
    this.#lean(0, 0);
  }

  /** @param {PointerEvent} event */
  #follow({ clientX, clientY }) {
    const { left, top, width } = this.#element.getBoundingClientRect();
    // It is tilted all the way before the thumb reaches the rim.
    const [x, y] = [clientX - left, clientY - top].map((offset) => (offset / width - 0.5) * 2.5);
    const length = Math.max(1, Math.hypot(x, y));
    this.#lean(x / length, y / length);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #lean(x, y) {
    this.#tilt = [x, y];
    this.#element.style.setProperty("--tilt", `${x * 50}% ${y * 50}%`);
  }
}
