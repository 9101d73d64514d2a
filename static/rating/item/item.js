import { byId, fill, setText, showScreen, showText } from "../dom.js";
import { Player } from "./player.js";
import { Slots } from "./slots.js";
import { Stopwatch } from "./stopwatch.js";

const LONG_CAPTION_CHARACTERS = 220;

/** The screen on which one video and its captions are rated. */
export class ItemScreen {
  #texts;
  #slots;
  #asked = null;
  #stopwatch = new Stopwatch();
  #ticking;

  constructor(page) {
    this.#texts = page.texts;
    this.questions = page.questions;
    this.player = new Player(page, () => this.#draw());
    this.#slots = new Slots(page, () => {
      this.#asked?.onChange?.(this.#given);
      this.#draw();
    });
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
    byId("slots").onkeydown = (event) => {
      if (event.target.matches("input, [role=application]")) this.#key(event);
    };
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
   * Resolves with {score, marks, seconds, onScreen, watched, read}, where a null score reports the
   * video, or with `back`. Options: `following` (the item to load ahead), `earlier` (what an
   * earlier look at this item gave), `label` (of the button), `canGoBack`, `note`, `onChange`,
   * `feedback` (a text for each slot, from the scores and marks), and `tooManyReports` (whether a
   * report would cost the HIT its code).
   */
  ask(item, options) {
    return new Promise((resolve) => {
      this.#asked = { ...options, resolve, told: false, reading: item.reading ?? 0 };
      this.#stopwatch.start(options.earlier?.onScreen ?? 0);
      clearInterval(this.#ticking);
      if (item.reading) this.#ticking = setInterval(() => this.#draw(), 250);
      byId("back").disabled = !options.canGoBack;
      this.#enlarge(false);
      showScreen("item");
      this.#slots.show(item.caption, options.earlier);
      this.player.show(item);
      this.player.loadAhead(options.following?.video);
    });
  }

  /** Drops the question, if one is open. */
  close() {
    this.#asked = null;
    clearInterval(this.#ticking);
    this.player.stop();
    byId("report-dialog").close();
  }

  get #watched() {
    return Boolean(this.#asked.earlier?.watched) || this.player.watched;
  }

  /** The seconds until even a fast skim could be over. */
  get #leftToRead() {
    const { earlier, reading } = this.#asked;
    return earlier?.read ? 0 : Math.max(reading - this.#stopwatch.seconds, 0);
  }

  get #given() {
    const { score, marks } = this.#slots;
    const seconds = Math.max(this.player.seconds, this.#asked.earlier?.seconds ?? 0);
    const onScreen = this.#stopwatch.seconds;
    return { score, marks, seconds, onScreen, watched: this.#watched, read: !this.#leftToRead };
  }

  #draw() {
    if (!this.#asked) return;
    const { feedback, told, label } = this.#asked;
    const unrated = this.#slots.scores.flat().includes(null);
    byId("next").disabled = !this.#watched || this.#leftToRead > 0 || unrated;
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
    if (this.#asked.earlier?.reportable) return "";
    const seconds = Math.ceil(this.#leftToRead);
    const soon = seconds ? fill(this.#texts.report_soon, { seconds }) : "";
    if (this.#watched) return soon;
    if (trouble === "offline") return this.#texts.report_offline;
    if (!trouble) return this.player.stuck ? this.#texts.loading : this.#texts.report_watch;
    if (!secondsToWait) return soon;
    return fill(this.#texts.report_wait, { seconds: Math.max(Math.ceil(secondsToWait), seconds) });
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
    if (this.#leftToRead) return this.#texts.read_all;
    const scores = this.#slots.scores.flat();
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
    this.#slots.tell(asked.feedback(this.#slots.scores, this.#slots.marks));
    this.#draw();
  }

  #answer(answer) {
    if (!this.#asked) return;
    this.#asked.resolve({ ...this.#given, ...answer });
    this.close();
  }
}
