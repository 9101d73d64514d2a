import { byId, setText } from "../dom.js";
import { Slider } from "./slider.js";

const PAGING = { PageUp: -0.8, PageDown: 0.8 };

/** A screen's captions, scores or lessons as a list. With one caption a screen they come bare. */
export const bySlot = (value) => [value].flat();

/** A screen's captions, each with its slider. The page holds one slot, and the rest copy it. */
export class Slots {
  #texts;
  #onChange;
  #list = byId("slots");
  #made = [];
  #shown = [];
  #several = false;
  // The slot that the keys act on.
  #current;

  constructor(texts, onChange) {
    this.#texts = texts;
    this.#onChange = onChange;
    const observer = new ResizeObserver(markScrolling);
    for (const box of scrollers()) observer.observe(box);
  }

  /** Makes the slots that these screens need. */
  prepareFor(screens) {
    if (!this.#several && screens.some((one) => Array.isArray(one.caption))) this.#makeList();
    const most = Math.max(...screens.map((one) => bySlot(one.caption).length));
    while (this.#made.length < most) this.#made.push(this.#make(this.#made.length + 1));
  }

  /** Call once the screen is visible. */
  show(caption, score) {
    const captions = bySlot(caption);
    this.#shown = this.#made.slice(0, captions.length);
    for (const [index, slot] of this.#made.entries()) {
      slot.element.hidden = index >= captions.length;
      slot.caption.textContent = captions[index] ?? "";
      slot.slider.score = bySlot(score)[index] ?? null;
    }
    this.tell([]);
    for (const box of scrollers()) box.scrollTop = 0;
    this.focus(this.#shown[0]);
  }

  /** By slot, with null for an untouched slider. */
  get scores() {
    return this.#shown.map((slot) => slot.slider.score);
  }

  /** In the form that the captions came in. */
  get score() {
    return this.#several ? this.scores : this.scores[0];
  }

  /** Gives each slot its feedback. */
  tell(feedback) {
    this.#made.forEach((slot, index) => setText(slot.feedback, feedback[index] ?? ""));
    markScrolling();
    if (feedback.length) this.#reveal(this.#shown[0].feedback);
  }

  focus(slot = this.#current) {
    this.#current = slot;
    slot.input.focus({ preventScroll: true });
  }

  /** Goes on to the next untouched slider, unless this one is. Returns whether any is left. */
  advance() {
    const from = this.#shown.indexOf(this.#current);
    const inTurn = [...this.#shown.slice(from), ...this.#shown];
    const slot = inTurn.find((one) => one.slider.score === null);
    if (!slot) return false;
    this.focus(slot);
    this.#reveal(slot.element);
    return true;
  }

  /** The statement and the scale's ends are said once, above the list, and feedback in its slot. */
  #makeList() {
    this.#several = true;
    byId("item").classList.add("several");
    byId("legend").append(byId("statement"), byId("ends"));
    byId("slider").after(byId("feedback"));
    byId("caption-box").setAttribute("role", "group");
    this.#list.setAttribute("role", "group");
    this.#list.setAttribute("aria-labelledby", "statement");
  }

  #make(number) {
    const suffix = number > 1 ? "-" + number : "";
    if (suffix) {
      const copy = this.#list.firstElementChild.cloneNode(true);
      for (const part of copy.querySelectorAll("[id]")) part.id += suffix;
      this.#list.append(copy);
    }
    const ids = ["caption-box", "caption", "slider", "feedback"];
    const [box, caption, input, feedback] = ids.map((id) => byId(id + suffix));
    const slider = new Slider(input, this.#texts.not_rated, this.#onChange);
    const slot = { element: box.parentElement, caption, input, feedback, slider };
    if (this.#several) {
      box.setAttribute("aria-label", this.#texts.caption + " " + number);
      input.setAttribute("aria-labelledby", box.id + " statement");
      input.setAttribute("aria-describedby", caption.id + " ends");
    }
    input.onfocus = () => (this.#current = slot);
    // The browser would bring only the slider into view, without the caption that it is for.
    input.onkeyup = (event) => event.key === "Tab" && this.#reveal(slot.element);
    input.addEventListener("keydown", (event) => this.#key(event));
    return slot;
  }

  /** A key that is meant to scroll changes no score, and no score changes out of sight. */
  #key(event) {
    if (this.#several && event.key in PAGING) {
      event.preventDefault();
      this.#list.scrollTop += PAGING[event.key] * this.#list.clientHeight;
    } else if (/^(Arrow|Home|End)/.test(event.key)) this.#reveal(event.target);
  }

  #reveal(element) {
    if (this.#several) element.scrollIntoView({ block: "nearest" });
  }
}

/** A lone caption scrolls above its slider, and several scroll with theirs. */
const scrollers = () => [byId("caption-box"), byId("slots")];

/** Text that scrolls must be reachable by keyboard; any other would be a needless stop. */
function markScrolling() {
  for (const box of scrollers()) box.tabIndex = box.scrollHeight > box.clientHeight ? 0 : -1;
}
