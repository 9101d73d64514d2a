const FIRST_RETRY_SECONDS = 2;
const LONGEST_RETRY_SECONDS = 10;
// A video that has loaded for this long is slow, and one that got no data for this long hangs.
const SLOW_SECONDS = 6;
const PROBE_PATIENCE_MS = 10000;

/** Why one video does not play, for how long it has not, and when to load it again. */
export class Trouble {
  #url;
  #quiet = 0;
  #retries = 0;
  #loading = 0;
  #fault = "";
  #offline = false;
  #probing = false;

  /** Seconds in which the video kept the person waiting, though the connection was good. */
  waited = 0;

  constructor(url) {
    this.#url = url;
  }

  /** "failed", "slow", "offline", or nothing. */
  get cause() {
    return this.#fault && (this.#offline ? "offline" : this.#fault);
  }

  /** Some more of the video has arrived, so loading it again would only lose that. */
  progressed() {
    this.#quiet = 0;
  }

  clear() {
    this.#fault = "";
    this.#quiet = this.#loading = 0;
  }

  /** Counts time in which the video has not played. Returns whether to load it again now. */
  pass(seconds, failed) {
    this.#quiet += seconds;
    this.#loading += seconds;
    if (this.cause !== "offline") this.waited += seconds;
    const fault = failed ? "failed" : "slow";
    if (!this.#fault && (failed || this.#loading >= SLOW_SECONDS)) this.#probe(fault);
    // A swamped server needs longer each time, or it would never get to answer.
    const patience = failed
      ? Math.min(FIRST_RETRY_SECONDS * 2 ** this.#retries, LONGEST_RETRY_SECONDS)
      : SLOW_SECONDS * 2 ** Math.min(this.#retries, 3);
    if (this.#quiet < patience) return false;
    this.#quiet = 0;
    this.#retries++;
    this.#probe(fault);
    return true;
  }

  /** A video's error does not tell a broken file from a lost connection, so ask the server. */
  async #probe(fault) {
    if (this.#probing) return;
    this.#probing = true;
    const reachable = await isReachable(this.#url);
    this.#probing = false;
    // Unless it has begun to play meanwhile.
    if (!this.#loading) return;
    // What failed for want of a connection has not yet been tried with one.
    if (this.#offline && reachable) this.clear();
    else this.#fault = fault;
    this.#offline = !reachable;
  }
}

/** The page may contact no other host, so for a video elsewhere it asks its own. */
async function isReachable(url) {
  const own = new URL(url, location.href).origin === location.origin;
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), PROBE_PATIENCE_MS);
  const options = { method: "HEAD", cache: "no-store", redirect: "manual", signal: giveUp.signal };
  try {
    const { status } = await fetch(own ? url : "/", options);
    // These are what a proxy says when the server behind it is down or swamped.
    return ![429, 502, 503, 504].includes(status);
  } catch {
    return false;
  }
}
