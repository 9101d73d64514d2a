import { byId, setText } from "../dom.js";
import { Played } from "./played.js";
import { Trouble } from "../trouble.js";

// A video's last frame starts a little before its duration.
const END_SLACK_SECONDS = 0.3;
const ASSUMED_SECONDS = 15;
const TICK_MS = 250;
const VIDEO_EVENTS = "loadeddata playing pause timeupdate seeking seeked waiting ended error";

/** Shows one video, loads the next ahead, and knows how much has really been played. */
export class Player {
  #page;
  #onChange;
  #video = null;
  #following;
  #ahead = null;
  #refused = false;
  #reachedEnd = false;
  #item;
  #played;
  #trouble;
  // Where the video stood when it was last loaded again.
  #resumedAt = 0;

  /** Seconds that must be played, or null for the whole video. */
  minWatch = null;

  constructor(page, onChange) {
    this.#page = page;
    this.#onChange = onChange;
    for (const id of ["play", "overlay-play", "screen"]) byId(id).onclick = () => this.toggle();
    document.addEventListener("visibilitychange", () => document.hidden && this.pause());
    for (const event of ["online", "reconnected"]) {
      window.addEventListener(event, () => this.trouble && this.#reload());
    }
    let before = performance.now();
    setInterval(() => {
      // Time on a sleeping device or in a hidden tab does not count as waiting for the video.
      const seconds = Math.min((performance.now() - before) / 1000, 1);
      before = performance.now();
      if (this.#video && !document.hidden) this.#pass(seconds);
    }, TICK_MS);
  }

  loadAhead(url) {
    this.#following = url;
    if (this.#ahead?.getAttribute("src") === url) return;
    release(this.#ahead);
    this.#ahead = null;
    this.#loadFollowing();
  }

  /** Not while the video on screen needs the line: two at once would both stall on a slow one. */
  #loadFollowing() {
    if (this.#ahead || !this.#following) return;
    if (this.#video && !this.#hasEnough && !this.trouble) return;
    this.#ahead = this.#create(this.#following);
  }

  /** Whether all that must be watched has arrived. */
  get #hasEnough() {
    const { buffered, duration } = this.#video;
    const needed = Math.min(duration, this.minWatch ?? Infinity) - END_SLACK_SECONDS;
    return buffered.length > 0 && buffered.end(buffered.length - 1) >= needed;
  }

  show(item) {
    const loaded = this.#ahead?.getAttribute("src") === item.video && !this.#ahead.error;
    const video = loaded ? this.#ahead : this.#create(item.video);
    if (loaded) this.#ahead = null;
    this.#following = undefined;
    this.#item = item;
    this.#played = new Played();
    this.#trouble = new Trouble(item.video);
    this.#reachedEnd = false;
    this.#start(video, 0);
  }

  stop() {
    release(this.#video);
    this.#video = null;
  }

  pause() {
    this.#video?.pause();
  }

  toggle() {
    if (this.trouble || this.#failed) this.#reload();
    else if (this.#video.paused) this.#play();
    else this.pause();
  }

  /** Why the video does not play: "failed", "slow", "offline", or nothing. */
  get trouble() {
    return this.#video ? this.#trouble.cause : "";
  }

  get running() {
    return !this.#video.paused && !this.stuck;
  }

  get seconds() {
    return this.#played.seconds;
  }

  get needsAll() {
    return this.minWatch === null || this.minWatch >= this.#video.duration;
  }

  get watched() {
    if (this.#failed || !this.seconds) return false;
    if (!this.needsAll) return this.seconds >= this.minWatch;
    return this.#reachedEnd && this.seconds >= this.#video.duration - END_SLACK_SECONDS;
  }

  /** Until a video that will not play has been tried for as long as watching it would take. */
  get secondsToWait() {
    const watching = Math.min(this.#item.seconds || ASSUMED_SECONDS, this.minWatch ?? Infinity);
    return Math.max(0, watching - this.#trouble.waited);
  }

  /** An unknown codec can leave the sound playing with no picture and no error. */
  get #failed() {
    const video = this.#video;
    return Boolean(video.error || (video.readyState >= 2 && !video.videoWidth));
  }

  /** Whether the video should be playing, and is not. */
  get stuck() {
    const video = this.#video;
    if (this.#failed) return true;
    if (video.ended) return false;
    if (video.readyState < 3) return !video.paused || Boolean(this.trouble);
    // A file that breaks halfway is ready again after each reload, and gets no further.
    return Boolean(this.trouble) && !video.paused && video.currentTime < this.#resumedAt + 0.1;
  }

  #pass(seconds) {
    if (this.stuck && this.#trouble.pass(seconds, this.#failed)) this.#reload();
    else this.#draw();
  }

  /** What was watched still counts, and the video goes on from where it stopped. */
  #reload() {
    const position = this.#video.videoWidth ? this.#video.currentTime : this.#resumedAt;
    // First, or the browser would make the new request wait for the one that hangs.
    this.stop();
    this.#start(this.#create(this.#item.video), position);
  }

  #start(video, position) {
    this.stop();
    this.#video = video;
    this.#resumedAt = position;
    if (position) video.currentTime = position;
    this.#played.note(video, "seeking");
    byId("screen").replaceChildren(video);
    this.#play();
  }

  #create(url) {
    const video = document.createElement("video");
    video.muted = !this.#page.sound;
    video.playsInline = video.disablePictureInPicture = video.disableRemotePlayback = true;
    video.preload = "auto";
    video.setAttribute("aria-label", this.#page.texts.video);
    // The browser's own menu and media keys could otherwise change what is being judged.
    video.onratechange = () => (video.playbackRate = 1);
    video.onvolumechange = () => (video.muted = !this.#page.sound);
    video.oncontextmenu = (event) => event.preventDefault();
    video.onprogress = () => video === this.#video && this.#trouble.progressed();
    for (const event of VIDEO_EVENTS.split(" ")) {
      video.addEventListener(event, () => video === this.#video && this.#draw(event));
    }
    video.src = url;
    return video;
  }

  #play() {
    const video = this.#video;
    this.#refused = document.hidden;
    if (!this.#refused) {
      video.play().catch((error) => {
        if (video !== this.#video || error.name === "AbortError") return;
        this.#refused = true;
        this.#draw();
      });
    }
    this.#draw();
  }

  #draw(event) {
    const { texts } = this.#page;
    const video = this.#video;
    if (video.videoWidth) {
      this.#played.note(video, event);
      this.#reachedEnd ||= video.ended;
      byId("item").classList.toggle("upright", video.videoHeight > video.videoWidth);
    }
    if (!this.stuck) this.#trouble.clear();
    const { trouble } = this;
    const resting = this.#refused || (video.paused && !video.ended);
    const stopped = Boolean(trouble) || (resting && !this.stuck);
    const action = video.ended ? texts.replay : video.paused ? texts.play : texts.pause;
    setText(byId("play"), action);
    byId("play").hidden = stopped;
    byId("stage").classList.toggle("playing", !video.paused);
    setText(byId("overlay-play"), trouble ? texts.retry : texts.play);
    byId("overlay-play").hidden = !stopped;
    const message = trouble ? texts["video_" + trouble] : texts.loading;
    setText(byId("video-message"), this.stuck ? message : "");
    byId("played").value = video.currentTime / video.duration || 0;
    this.#loadFollowing();
    this.#onChange();
  }
}

/** Frees the decoder and the connection, of which a phone has few. */
function release(video) {
  video?.removeAttribute("src");
  video?.load();
}
