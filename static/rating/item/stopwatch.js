/** The time for which a screen has been in sight: a hidden tab does not count. */
export class Stopwatch {
  #before = 0;
  #since = null;

  constructor() {
    document.addEventListener("visibilitychange", () => this.start(this.seconds));
  }

  start(seconds) {
    this.#before = seconds;
    this.#since = document.hidden ? null : performance.now();
  }

  get seconds() {
    return this.#before + (this.#since === null ? 0 : (performance.now() - this.#since) / 1000);
  }
}
