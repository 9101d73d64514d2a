import { byId, create } from "./dom.js";
import { recall, remember } from "./memory.js";

const MOST_LINKS = 5;

/**
 * Someone who opens the open link again is offered the way back to their unfinished HIT and their
 * codes. It is only an offer, because the next person at a shared computer is someone else.
 */
export function offerToResume({ open_link: key, texts }, state) {
  if (!key) return;
  const others = rememberedLinks(key).filter((link) => link.path !== location.pathname);
  const unfinished = state.stage === "rating" || Boolean(state.unfinished?.answered);
  const hasWork = unfinished || state.codes.length > 0;
  const links = hasWork ? [{ path: location.pathname, unfinished }, ...others] : others;
  remember(key, links.length ? links.slice(0, MOST_LINKS) : null);

  const offers = others.map((link) =>
    create("a", { href: link.path, textContent: link.unfinished ? texts.resume : texts.revisit }),
  );
  byId("resume").replaceChildren(...offers);
  byId("resume").hidden = hasWork || !offers.length;
  byId(state.stage === "consent" ? "consent" : "notice").querySelector("h1").after(byId("resume"));
}

function rememberedLinks(key) {
  const known = recall(key) ?? [];
  // The first release kept one path.
  return typeof known === "string" ? [{ path: known, unfinished: true }] : known;
}
