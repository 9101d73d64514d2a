const LARGE_STEP = 10;
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -1, ArrowUp: 1 };

/** A 0 to 100 scale that shows no number, and no handle until it is touched. */
export class Slider {
  #input;
  #notRated;
  #onChange;
  #score = null;
  #beforeTouch = null;
  #scrolling = false;

  constructor(input, notRated, onChange) {
    this.#input = input;
    this.#notRated = notRated;
    this.#onChange = onChange;
    input.oninput = () => this.#choose(this.#scrolling ? this.#beforeTouch : input.valueAsNumber);
    // Left alone, iOS ignores a tap beside the handle, and all ignore one on the hidden handle.
    input.onpointerdown = (event) => {
      if (event.button !== 0) return;
      this.#beforeTouch = this.#score;
      input.setPointerCapture(event.pointerId);
      this.#point(event);
    };
    input.onpointermove = (event) => input.hasPointerCapture(event.pointerId) && this.#point(event);
    // The touch turned out to be a scroll, which rates nothing.
    input.onpointercancel = (event) => {
      if (event.pointerType !== "touch") return;
      this.#scrolling = true;
      this.#choose(this.#beforeTouch);
    };
    for (const end of ["touchend", "touchcancel", "pointerdown", "keydown"]) {
      input.addEventListener(end, () => (this.#scrolling = false));
    }
    input.onkeydown = (event) => {
      if (!event.shiftKey || !(event.key in ARROWS)) return;
      event.preventDefault();
      const mirrored = this.#rightToLeft && /Left|Right/.test(event.key);
      this.#choose(input.valueAsNumber + ARROWS[event.key] * (mirrored ? -LARGE_STEP : LARGE_STEP));
    };
  }

  get score() {
    return this.#score;
  }

  set score(score) {
    this.#score = score;
    this.#input.value = score ?? 50;
    this.#input.classList.toggle("untouched", score === null);
    if (score === null) this.#input.setAttribute("aria-valuetext", this.#notRated);
    else this.#input.removeAttribute("aria-valuetext");
  }

  get #rightToLeft() {
    return getComputedStyle(this.#input).direction === "rtl";
  }

  #point(event) {
    const box = this.#input.getBoundingClientRect();
    const handle = parseFloat(getComputedStyle(this.#input).getPropertyValue("--handle"));
    const share = (event.clientX - box.left - handle / 2) / (box.width - handle);
    this.#choose(Math.round(100 * (this.#rightToLeft ? 1 - share : share)));
  }

  #choose(score) {
    this.score = score && Math.max(0, Math.min(100, score));
    this.#onChange();
  }
}
