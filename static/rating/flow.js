import { pressed, pressOnEnter, showScreen } from "./dom.js";
import { offerCodes } from "./codes.js";
import { lastAnswer, practise, rateItems } from "./hit.js";
import { ItemScreen } from "./item/item.js";
import { showLastPage, showNotice } from "./notice.js";
import { Outbox } from "./outbox.js";

const CAUGHT_UP = ["rated_elsewhere", "out_of_turn", "moved_on"];

/**
 * Leads a person from `page.state` to the last page. A transport's methods are asynchronous:
 * state(), consent(agreed) and claim() give the next state; save(hit, rating) gives the reason if
 * the rating was not taken; and overtaken(hit) resolves once the HIT has moved on without this
 * page. `onState` hears of each state.
 */
export async function runPage(page, transport, onState = () => {}) {
  const { texts } = page;
  const screen = new ItemScreen(page);
  let instructed = false;

  async function instruct() {
    if (instructed) return;
    instructed = true;
    showScreen("instructions");
    pressOnEnter("start");
    await pressed("start");
  }

  async function consent() {
    showScreen("consent");
    return transport.consent((await pressed("agree", "decline")) === "agree");
  }

  async function rate(hit, outbox) {
    screen.prepareFor(hit);
    if (!lastAnswer(hit, outbox)) {
      screen.player.loadAhead((hit.practice[0] ?? hit.items[0])?.video);
      await instruct();
      await practise(screen, texts, hit);
    }
    instructed = true;
    await rateItems(screen, texts, hit, outbox);
  }

  async function work(hit) {
    const overtaken = transport.overtaken(hit);
    const outbox = new Outbox(hit.save_url, (rating) => transport.save(hit, rating));
    const news = await Promise.race([rate(hit, outbox), outbox.refused, overtaken]);
    screen.close();
    showNotice(texts.saving_title, texts.saving);
    await outbox.emptied();
    const state = await transport.state();
    // The last page of a HIT that was cut off gives the cause itself.
    const cause = outbox.reason || news;
    if (!CAUGHT_UP.includes(cause) || state.unfinished) return state;
    await showNotice(texts.caught_up_title, texts[cause], { onward: texts.go_on });
    // They may have gone on elsewhere again, before they read this.
    return transport.state();
  }

  async function advance(state, previous) {
    if (state.stage === "consent") return consent();
    if (state.stage === "rating") return work(state.hit);
    if (state.stage === "ready") return instruct().then(transport.claim);
    await showLastPage(page, state, state.stage === "finished" && previous === "rating");
    if (state.stage === "declined") return { stage: "consent", codes: state.codes };
    return state.another ? transport.claim() : transport.state();
  }

  for (let state = page.state, previous = ""; ; ) {
    offerCodes(state.codes ?? []);
    onState(state);
    [state, previous] = [await advance(state, previous), state.stage];
  }
}
