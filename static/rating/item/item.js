import { byId, fill, setText, showScreen, showText } from "../dom.js";
import { Player } from "./player.js";
import { Slider } from "./slider.js";

const LONG_CAPTION_CHARACTERS = 220;

/** The screen on which one video and its caption are rated. */
export class ItemScreen {
  #texts;
  #slider;
  #asked = null;

  constructor(page) {
    this.#texts = page.texts;
    this.player = new Player(page, () => this.#draw());
    this.#slider = new Slider(page.texts.not_rated, () => this.#draw());
    const dialog = byId("report-dialog");
    byId("next").onclick = (event) => event.detail < 2 && this.#next();
    byId("back").onclick = () => this.#answer({ back: true });
    byId("report").onclick = () => {
      dialog.showModal();
      this.#draw();
    };
    byId("report-cancel").onclick = () => dialog.close();
    byId("report-confirm").onclick = () => this.#answer({ score: null });
    byId("enlarge").onclick = () => this.#enlarge(!byId("stage").classList.contains("enlarged"));
    byId("item").onkeydown = (event) => {
      if (event.key === "Escape") this.#enlarge(false);
    };
    byId("slider").addEventListener("keydown", (event) => this.#key(event));
    // So that the arrow keys still work after a click on the video or its buttons.
    byId("stage").onclick = (event) => {
      if (event.detail || event.target.id === "overlay-play") byId("slider").focus();
    };
    new ResizeObserver(markScrolling).observe(byId("caption-box"));
  }

  /** One layout for a whole HIT, so that a long caption is judged on the same screen as the rest. */
  prepareFor(hit) {
    this.player.minWatch = hit.min_watch;
    const items = [...hit.practice, ...hit.items];
    const long = items.some((item) => item.caption.length > LONG_CAPTION_CHARACTERS);
    byId("item").classList.toggle("long", long);
  }

  /**
   * Resolves with {score, seconds, watched}, where a null score reports the video, or with `back`.
   * Options: `following` (the item to load ahead), `earlier` (what an earlier look at this item
   * gave), `label` (of the button), `canGoBack`, `note`, `feedback` (a text for a score), and
   * `tooManyReports` (whether a report would cost the HIT its code).
   */
  ask(item, options) {
    return new Promise((resolve) => {
      this.#asked = { ...options, resolve, told: "" };
      byId("caption").textContent = item.caption;
      byId("back").disabled = !options.canGoBack;
      this.#slider.score = options.earlier?.score ?? null;
      this.#enlarge(false);
      showScreen("item");
      byId("caption-box").scrollTop = 0;
      markScrolling();
      byId("slider").focus({ preventScroll: true });
      this.player.show(item);
      this.player.loadAhead(options.following?.video);
    });
  }

  /** Drops the question, if one is open. */
  close() {
    this.#asked = null;
    this.player.stop();
    byId("report-dialog").close();
  }

  get #watched() {
    return Boolean(this.#asked.earlier?.watched) || this.player.watched;
  }

  #draw() {
    if (!this.#asked) return;
    const { feedback, told, label } = this.#asked;
    byId("next").disabled = !this.#watched || this.#slider.score === null;
    setText(byId("next"), feedback && !told ? this.#texts.check : label);
    setText(byId("hint"), this.#hint());
    setText(byId("feedback"), told);
    if (byId("report-dialog").open) this.#drawReport();
  }

  #drawReport() {
    if (this.player.running) this.player.pause();
    const obstacle = this.#whyNotReport();
    setText(byId("report-question"), obstacle || this.#texts.report_question);
    showText("report-limit", this.#asked.tooManyReports && this.#texts.report_limit);
    byId("report-confirm").disabled = Boolean(obstacle);
  }

  /** Reporting is never quicker than rating, or it would be the quick way to be paid. */
  #whyNotReport() {
    const { trouble, secondsToWait } = this.player;
    if (this.#watched || this.#asked.earlier?.reportable) return "";
    if (trouble === "offline") return this.#texts.report_offline;
    if (!trouble) return this.player.stuck ? this.#texts.loading : this.#texts.report_watch;
    return secondsToWait ? fill(this.#texts.report_wait, { seconds: Math.ceil(secondsToWait) }) : "";
  }

  #enlarge(enlarged) {
    byId("stage").classList.toggle("enlarged", enlarged);
    byId("enlarge").textContent = enlarged ? this.#texts.shrink : this.#texts.enlarge;
  }

  #hint() {
    if (!this.#watched) {
      if (this.player.trouble) return "";
      return this.player.needsAll ? this.#texts.watch_all : this.#texts.watch_more;
    }
    return this.#slider.score === null ? this.#texts.choose : (this.#asked.note ?? "");
  }

  #key(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    // Enter would otherwise submit a platform's form around the page.
    event.preventDefault();
    if (event.repeat) return;
    if (event.key === " ") this.player.toggle();
    else byId("next").click();
  }

  #next() {
    const asked = this.#asked;
    if (!asked?.feedback || asked.told) return this.#answer({});
    asked.told = asked.feedback(this.#slider.score);
    this.#draw();
  }

  #answer(answer) {
    if (!this.#asked) return;
    const { resolve, earlier } = this.#asked;
    const seconds = Math.max(this.player.seconds, earlier?.seconds ?? 0);
    resolve({ score: this.#slider.score, seconds, watched: this.#watched, ...answer });
    this.close();
  }
}

/** A caption that scrolls must be reachable by keyboard; any other would be a needless stop. */
function markScrolling() {
  const box = byId("caption-box");
  box.tabIndex = box.scrollHeight > box.clientHeight ? 0 : -1;
}
