import { byId, fill, setText, showScreen, showText } from "../dom.js";
import { Player } from "./player.js";
import { Slots } from "./slots.js";

const LONG_CAPTION_CHARACTERS = 220;

/** The screen on which one video and its captions are rated. */
export class ItemScreen {
  #texts;
  #slots;
  #asked = null;

  constructor(page) {
    this.#texts = page.texts;
    this.player = new Player(page, () => this.#draw());
    this.#slots = new Slots(page.texts, () => this.#draw());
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
    byId("slots").onkeydown = (event) => event.target.matches("input") && this.#key(event);
    // So that the arrow keys still work after a click on the video or its buttons.
    byId("stage").onclick = (event) => {
      if (event.detail || event.target.id === "overlay-play") this.#slots.focus();
    };
  }

  /** One layout for a whole HIT, so that a long caption is judged on the same screen as the rest. */
  prepareFor(hit) {
    this.player.minWatch = hit.min_watch;
    const screens = [...hit.practice, ...hit.items];
    this.#slots.prepareFor(screens);
    const captions = screens.flatMap((one) => one.caption);
    const long = captions.some((caption) => caption.length > LONG_CAPTION_CHARACTERS);
    byId("item").classList.toggle("long", long);
  }

  /**
   * Resolves with {score, seconds, watched}, where a null score reports the video, or with `back`.
   * Options: `following` (the item to load ahead), `earlier` (what an earlier look at this item
   * gave), `label` (of the button), `canGoBack`, `note`, `feedback` (a text for each score),
   * and `tooManyReports` (whether a report would cost the HIT its code).
   */
  ask(item, options) {
    return new Promise((resolve) => {
      this.#asked = { ...options, resolve, told: false };
      byId("back").disabled = !options.canGoBack;
      this.#enlarge(false);
      showScreen("item");
      this.#slots.show(item.caption, options.earlier?.score);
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
    byId("next").disabled = !this.#watched || this.#slots.scores.includes(null);
    setText(byId("next"), feedback && !told ? this.#texts.check : label);
    setText(byId("hint"), this.#hint());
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
    const { scores } = this.#slots;
    if (!scores.includes(null)) return this.#asked.note ?? "";
    const number = scores.filter((score) => score !== null).length;
    return fill(this.#texts.choose, { number, total: scores.length });
  }

  #key(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    // Enter would otherwise submit a platform's form around the page.
    event.preventDefault();
    if (event.repeat) return;
    if (event.key === " ") this.player.toggle();
    else if (!this.#slots.advance()) byId("next").click();
  }

  #next() {
    const asked = this.#asked;
    if (!asked?.feedback || asked.told) return this.#answer({});
    asked.told = true;
    this.#slots.tell(asked.feedback(this.#slots.scores));
    this.#draw();
  }

  #answer(answer) {
    if (!this.#asked) return;
    const { resolve, earlier } = this.#asked;
    const seconds = Math.max(this.player.seconds, earlier?.seconds ?? 0);
    resolve({ score: this.#slots.score, seconds, watched: this.#watched, ...answer });
    this.close();
  }
}
