import { recall, remember } from "./memory.js";

// Ratings refused for these reasons stay stored, since the study or the place may open again.
const CUT_OFF = ["ended", "lapsed"];

/** Ratings on their way: sent one at a time, in order, and kept until they are acknowledged. */
export class Outbox {
  #key;
  #send;
  #sending = null;
  #warn = (event) => event.preventDefault();
  #refuse;

  /** Why a rating was turned down, if one was. The page is then out of date. */
  reason = "";
  refused = new Promise((resolve) => (this.#refuse = resolve));

  /** `send` resolves with the reason for a refusal, if any. With no `key`, nothing is stored. */
  constructor(key, send) {
    this.#key = key;
    this.#send = send;
    this.waiting = (key && recall(key)) || [];
    this.#flush();
  }

  add(rating) {
    this.waiting.push(rating);
    this.#store();
    this.#flush();
  }

  async emptied() {
    await this.#sending;
  }

  #store() {
    if (this.#key) remember(this.#key, this.waiting.length ? this.waiting : null);
  }

  #flush() {
    if (this.waiting.length) this.#sending ??= this.#sendAll();
  }

  async #sendAll() {
    window.addEventListener("beforeunload", this.#warn);
    while (this.waiting.length) {
      const reason = await this.#send(this.waiting[0]);
      if (reason) this.#refuse((this.reason ||= reason));
      if (CUT_OFF.includes(reason)) break;
      this.waiting.shift();
      this.#store();
    }
    window.removeEventListener("beforeunload", this.#warn);
    this.#sending = null;
  }
}
