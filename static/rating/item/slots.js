import { byId, setText } from "../dom.js";
import { Marker } from "./marker.js";
import { Slider } from "./slider.js";

const PAGING = { PageUp: -0.8, PageDown: 0.8 };

/** A screen's captions or lessons as a list. With one caption a screen they come bare. */
export const bySlot = (value) => [value].flat();

/**
 * A screen's captions, each with a slider for every question. The page holds one slot, and the
 * rest copy it.
 */
export class Slots {
  #texts;
  #questions;
  #marking;
  #onChange;
  #list = byId("slots");
  #made = [];
  #shown = [];
  #several = false;
  // Whether captions and sliders scroll together, beside or below the video.
  #listed = false;
  // The slider or caption that the keys act on.
  #current;

  constructor(page, onChange) {
    this.#texts = page.texts;
    this.#questions = page.questions.length;
    this.#marking = page.mark_errors;
    this.#onChange = onChange;
    const observer = new ResizeObserver(() => this.#noteScrolling());
    for (const box of scrollers()) observer.observe(box);
  }

  /** Makes the slots that these screens need. */
  prepareFor(screens) {
    this.#several = screens.some((one) => Array.isArray(one.caption));
    if (!this.#listed && (this.#several || this.#marking || this.#questions > 1)) this.#makeList();
    const most = Math.max(...screens.map((one) => bySlot(one.caption).length));
    while (this.#made.length < most) this.#made.push(this.#make(this.#made.length + 1));
  }

  /** Call once the screen is visible, with any `score` and `marks` that it was given before. */
  show(caption, { score, marks } = {}) {
    const captions = bySlot(caption);
    const scores = [score].flat(2);
    this.#shown = this.#made.slice(0, captions.length);
    for (const [index, slot] of this.#made.entries()) {
      slot.element.hidden = index >= captions.length;
      if (slot.marker) slot.marker.show(captions[index] ?? "", marks?.[index] ?? []);
      else slot.caption.textContent = captions[index] ?? "";
      for (const slider of slot.sliders) slider.score = scores.shift() ?? null;
    }
    this.tell([]);
    for (const box of scrollers()) box.scrollTop = 0;
    this.focus(this.#shown[0].stops[0]);
  }

  /** By slot and question, with null for an untouched slider. */
  get scores() {
    return this.#shown.map((slot) => slot.sliders.map((slider) => slider.score));
  }

  /** As the server takes it, with no list where there can be only one. */
  get score() {
    const scores = this.#questions > 1 ? this.scores : this.scores.flat();
    return this.#several ? scores : scores[0];
  }

  /** By slot, if errors are marked. */
  get marks() {
    return this.#marking ? this.#shown.map((slot) => slot.marker.marks) : undefined;
  }

  /** Gives each slot its feedback. */
  tell(feedback) {
    this.#made.forEach((slot, index) => setText(slot.feedback, feedback[index] ?? ""));
    this.#noteScrolling();
    if (feedback.length) this.#reveal(this.#shown[0].feedback);
  }

  focus(stop = this.#current) {
    this.#current = stop;
    stop.element.focus({ preventScroll: true });
  }

  /** Goes on to the next thing left to do, unless this slider is. Returns whether any is left. */
  advance() {
    const stops = this.#shown.flatMap((slot) => slot.stops);
    const from = stops.indexOf(this.#current) + (this.#current.slider ? 0 : 1);
    const stop = [...stops.slice(from), ...stops].find((one) => one.waiting());
    if (!stop) return false;
    this.focus(stop);
    this.#reveal(stop.view);
    return true;
  }

  /** Feedback goes in its slot. One statement for several captions is said once, above them. */
  #makeList() {
    this.#listed = true;
    byId("item").classList.add("several");
    this.#list.firstElementChild.append(byId("feedback"));
    byId("caption-box").setAttribute("role", "group");
    if (!this.#several || this.#questions > 1) return;
    byId("legend").append(byId("statement"), byId("ends"));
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
    const ids = ["caption-box", "caption", "feedback"];
    const [box, caption, feedback] = ids.map((id) => byId(id + suffix));
    const element = box.parentElement;
    if (this.#several) box.setAttribute("aria-label", this.#texts.caption + " " + number);
    const stops = Array.from(element.querySelectorAll(".slider"), (input, question) => {
      const part = (name) => (input.parentElement.querySelector("." + name) ?? byId(name)).id;
      input.setAttribute("aria-labelledby", (this.#several ? box.id + " " : "") + part("statement"));
      input.setAttribute("aria-describedby", (question ? "" : caption.id + " ") + part("ends"));
      const slider = new Slider(input, this.#texts.not_rated, this.#onChange);
      const view = question || this.#marking ? input.parentElement : element;
      return { element: input, view, slider, waiting: () => slider.score === null };
    });
    const sliders = stops.map((stop) => stop.slider);
    const marker = this.#marking && new Marker(box, caption, this.#texts, this.#onChange);
    const waiting = () => sliders.every((slider) => slider.score === null);
    if (marker) stops.unshift({ element: box, view: box, waiting });
    for (const stop of stops) {
      stop.element.onfocus = () => (this.#current = stop);
      // The browser would bring only the slider into view, without what it is for.
      stop.element.onkeyup = (event) => event.key === "Tab" && this.#reveal(stop.view);
      stop.element.addEventListener("keydown", (event) => this.#key(event, stop));
    }
    return { element, caption, feedback, sliders, marker, stops };
  }

  /** A key that is meant to scroll changes no score, and no score changes out of sight. */
  #key(event, stop) {
    if (this.#listed && event.key in PAGING) {
      event.preventDefault();
      this.#list.scrollTop += PAGING[event.key] * this.#list.clientHeight;
    } else if (stop.slider && /^(Arrow|Home|End)/.test(event.key)) this.#reveal(event.target);
  }

  /** All of it or, if it is too tall for that, its start. */
  #reveal(element) {
    if (!this.#listed) return;
    const tall = element.offsetHeight > this.#list.clientHeight;
    element.scrollIntoView({ block: tall ? "start" : "nearest" });
  }

  /** Text that scrolls must be reachable by keyboard; any other would be a needless stop. */
  #noteScrolling() {
    for (const box of scrollers().slice(this.#marking ? 1 : 0)) {
      box.tabIndex = box.scrollHeight > box.clientHeight ? 0 : -1;
    }
  }
}

/** A lone caption scrolls above its slider, and several scroll with theirs. */
const scrollers = () => [byId("caption-box"), byId("slots")];
