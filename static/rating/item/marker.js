import { byId, create, fill, setText } from "../dom.js";
import { piecesOf } from "./units.js";

const NEXT_SEVERITY = { minor: "major", major: null };
// A finger that moves less than this, in pixels, is tapping.
const TAP_SLOP = 8;

/** A caption whose false words can be marked. A mark is [start, end, severity]. */
export class Marker {
  #box;
  #caption;
  #texts;
  #onChange;
  #pieces = [];
  #words = [];
  #marks = [];
  // The words being chosen, by pointer or keyboard: {from, to}, which count words.
  #choice = null;
  #pressed = null;

  constructor(box, caption, texts, onChange) {
    this.#box = box;
    this.#caption = caption;
    this.#texts = texts;
    this.#onChange = onChange;
    box.tabIndex = 0;
    // So that a screen reader hands over the arrow keys.
    box.setAttribute("role", "application");
    box.setAttribute("aria-describedby", caption.id + " marking-keys");
    box.onpointerdown = (event) => this.#press(event);
    box.onpointermove = (event) => this.#drag(event);
    box.onpointerup = () => {
      if (this.#pressed) this.#apply();
      this.#choose(null);
    };
    // A touch that turns out to be a scroll marks nothing.
    box.onpointercancel = box.onblur = () => this.#choose(null);
    box.onkeydown = (event) => this.#key(event);
  }

  show(text, marks) {
    this.#pieces = piecesOf(text);
    for (const piece of this.#pieces) piece.element = create("span", { textContent: piece.text });
    this.#words = this.#pieces.filter((piece) => piece.markable);
    this.#caption.replaceChildren(...this.#pieces.map((piece) => piece.element));
    this.#marks = marks;
    this.#choose(null);
  }

  get marks() {
    return this.#marks;
  }

  #press(event) {
    const word = this.#wordAt(event);
    if (event.button !== 0 || !event.isPrimary || word < 0) return;
    this.#choose({ from: word, to: word });
    this.#pressed = event;
    this.#box.setPointerCapture(event.pointerId);
  }

  #drag(event) {
    const pressed = this.#pressed;
    if (pressed?.pointerId !== event.pointerId) return;
    const moved = Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY);
    const word = this.#wordAt(event, Infinity);
    this.#choose({ ...this.#choice, to: moved < TAP_SLOP ? this.#choice.from : word });
  }

  /** The nearest word within reach, so that a finger need not be exact. Its line counts most. */
  #wordAt({ clientX, clientY }, reach = 2 * TAP_SLOP) {
    const distances = this.#words.map((word) =>
      Math.min(
        ...Array.from(word.element.getClientRects(), (box) => {
          const across = Math.max(box.left - clientX, clientX - box.right, 0);
          const down = Math.max(box.top - clientY, clientY - box.bottom, 0);
          return across + down * (down > TAP_SLOP ? 100 : 1);
        }),
      ),
    );
    const least = Math.min(...distances);
    return least < reach ? distances.indexOf(least) : -1;
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.#words.length) return;
    const choice = this.#choice;
    const to = this.#destination(event.key, choice?.to);
    if (to !== undefined) {
      this.#choose({ from: event.shiftKey && choice ? choice.from : to, to });
      this.#words[to].element.scrollIntoView({ block: "nearest" });
      this.#announce(this.#span());
    } else if (choice && [" ", "Delete", "Backspace"].includes(event.key)) {
      if (!event.repeat) this.#apply(event.key !== " ");
      this.#choose({ from: choice.to, to: choice.to });
    } else if (choice && event.key === "Escape") this.#choose(null);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #destination(key, from) {
    const last = this.#words.length - 1;
    if (key === "End") return last;
    if (key === "Home") return 0;
    if (!key.startsWith("Arrow")) return undefined;
    if (from === undefined) return 0;
    if (/Up|Down/.test(key)) {
      const { left, top, width, height } = this.#words[from].element.getClientRects()[0];
      const line = parseFloat(getComputedStyle(this.#caption).lineHeight);
      // A little further, to pass the blank line between two paragraphs.
      const clientY = top + height / 2 + (key === "ArrowUp" ? -line : line) * 1.1;
      return this.#wordAt({ clientX: left + width / 2, clientY }, Infinity);
    }
    const onward = getComputedStyle(this.#caption).direction === "rtl" ? "ArrowLeft" : "ArrowRight";
    return Math.max(0, Math.min(last, from + (key === onward ? 1 : -1)));
  }

  #span() {
    const ends = [this.#words[this.#choice.from], this.#words[this.#choice.to]];
    return [Math.min(ends[0].start, ends[1].start), Math.max(ends[0].end, ends[1].end)];
  }

  /** Within a mark, it goes from minor to major to none. Otherwise it makes or widens one. */
  #apply(remove = false) {
    let [start, end] = this.#span();
    const around = this.#markAround(start, end);
    const gapTo = (mark) => this.#between(mark[1], start) + this.#between(end, mark[0]);
    // A phrase that is tapped word by word is one error. A comma or a new line parts two.
    const joins = (mark) => ["", " "].includes(gapTo(mark));
    const overlaps = (mark) => mark[0] < end && start < mark[1];
    const taken = this.#marks.filter(around || remove ? overlaps : joins);
    const worst = taken.some((mark) => mark[2] === "major") ? "major" : "minor";
    const severity = around ? NEXT_SEVERITY[worst] : worst;
    start = Math.min(start, ...taken.map((mark) => mark[0]));
    end = Math.max(end, ...taken.map((mark) => mark[1]));
    this.#marks = this.#marks.filter((mark) => !taken.includes(mark));
    if (severity && !remove) this.#marks.push([start, end, severity]);
    this.#marks.sort((one, other) => one[0] - other[0]);
    this.#announce([start, end]);
    this.#onChange();
  }

  #markAround(start, end) {
    return this.#marks.find((mark) => mark[0] <= start && end <= mark[1]);
  }

  #between(start, end) {
    const within = this.#pieces.filter((piece) => start <= piece.start && piece.end <= end);
    return within.map((piece) => piece.text).join("");
  }

  #announce([start, end]) {
    const text = this.#between(start, end);
    const state = this.#texts[this.#markAround(start, end)?.[2]];
    setText(byId("marking-status"), state ? fill(this.#texts.marked, { text, state }) : text);
  }

  #choose(choice) {
    this.#choice = choice;
    if (!choice) this.#pressed = null;
    const [start, end] = choice ? this.#span() : [0, 0];
    for (const piece of this.#pieces) {
      const chosen = start <= piece.start && piece.end <= end;
      const severity = this.#markAround(piece.start, piece.end)?.[2];
      piece.element.className = [severity, chosen && "chosen"].filter(Boolean).join(" ");
    }
  }
}
