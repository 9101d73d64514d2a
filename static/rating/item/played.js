/** The parts of a video that have played. Each counts once, and parts that were skipped do not. */
export class Played {
  // [start, end] in seconds, in order and apart.
  #parts = [];
  #position = null;

  get seconds() {
    return this.#parts.reduce((total, [start, end]) => total + end - start, 0);
  }

  /** Call at each of the video's events, `seeking` among them. */
  note(video, event) {
    const ranges = video.played;
    for (let i = 0; i < ranges.length; i++) this.#add(ranges.start(i), ranges.end(i));
    // Safari before April 2024 leaves out the last range at the end (WebKit bug 271679), so each
    // step since the last call counts too.
    const jumped = video.seeking || event === "seeking";
    if (!jumped && this.#position !== null) this.#add(this.#position, video.currentTime);
    this.#position = jumped ? null : video.currentTime;
  }

  #add(start, end) {
    if (end <= start) return;
    const joined = [];
    for (const part of [...this.#parts, [start, end]].sort((a, b) => a[0] - b[0])) {
      const last = joined.at(-1);
      if (last && part[0] <= last[1]) last[1] = Math.max(last[1], part[1]);
      else joined.push(part);
    }
    this.#parts = joined;
  }
}
