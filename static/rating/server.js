import { byId, showText } from "./dom.js";

const PATIENCE_MS = 20000;
const MOST_PATIENCE_MS = 160000;
const LONGEST_PAUSE_MS = 5000;

// A server that was restarted with the wrong settings answers 400 or 404, and may yet be put right.
// So a rating is given up only when the server says that it is out of turn.
const FOR_RATING = { expected: "finished", refusals: [409] };
const FOR_STATE = { expected: "stage", refusals: [404, 409] };

/** The transport for dacap's API. Every call is safe to repeat, and is repeated until answered. */
export function serverTransport(page) {
  const address = (path) => page.api + path + location.search;
  // The HIT on this page: its address, how far the page has come, and whom to tell of news.
  let current = null;

  async function stateFrom(path, body) {
    current = null;
    const state = await ask(address(path), body, FOR_STATE, page.texts);
    if (state.stage) return state;
    // The consent text has changed or the link has gone, and only a new page can say so.
    location.reload();
    return new Promise(() => {});
  }

  // Back at a page that was left open, after going on elsewhere or being cut off.
  document.addEventListener("visibilitychange", async () => {
    const asked = current;
    if (document.hidden || !asked) return;
    const { reply: state } = await attempt(address(""), undefined, FOR_STATE);
    // With neither, the server does not know this person, and the next rating will show that.
    if (!state?.hit && !state?.pseudonym) return;
    if (state.hit?.save_url !== asked.url || state.hit.answered > asked.answered) {
      asked.tell("moved_on");
    }
  });

  return {
    state: () => stateFrom(""),
    consent: (agreed) => stateFrom("consent/", { agreed, version: page.consent_version }),
    claim: () => stateFrom("hits/", {}),
    overtaken: (hit) =>
      new Promise((tell) => (current = { url: hit.save_url, answered: hit.answered, tell })),
    async save(hit, rating) {
      current.answered = Math.max(current.answered, rating.position);
      const reply = await ask(hit.save_url, rating, FOR_RATING, page.texts);
      return reply.reason ?? ("detail" in reply ? "out_of_turn" : "");
    },
  };
}

/** The server's reply or its refusal. */
async function ask(url, body, rules, texts) {
  let patience = PATIENCE_MS;
  for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const started = Date.now();
    const { reply, trouble } = await attempt(url, body, rules, patience);
    // Back off: a busy server still processes abandoned requests, so retries add to its load.
    if (Date.now() - started > 0.9 * patience) patience = Math.min(2 * patience, MOST_PATIENCE_MS);
    const hadTrouble = !byId("offline").hidden;
    showTrouble(trouble, texts);
    if (reply) {
      if (hadTrouble) window.dispatchEvent(new Event("reconnected"));
      return reply;
    }
    await new Promise((resume) => {
      // Jitter, so that a crowd does not retry against a restarted server all at once.
      setTimeout(resume, pause * (0.5 + Math.random()));
      window.addEventListener("online", resume, { once: true });
    });
  }
}

/** A HIT that is gone also stops the rating, which would be work for nothing. */
function showTrouble(trouble, texts) {
  const gone = trouble === "gone";
  showText("offline", !gone && texts[trouble]);
  if (!gone) byId("gone").close();
  else if (!byId("gone").open) byId("gone").showModal();
}

/**
 * The `reply`, or the key of the text for the `trouble`. A proxy's error page or a hotel's sign-in
 * page is no reply, whatever its status.
 */
async function attempt(url, body, { expected, refusals }, patience = PATIENCE_MS) {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), patience);
  try {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      headers: { Accept: "application/json", "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: giveUp.signal,
    });
    const reply = await response.json().catch(() => ({}));
    if (response.ok) return expected in reply ? { reply } : { trouble: "offline" };
    if (refusals.includes(response.status) && "detail" in reply) return { reply };
    return { trouble: reply.reason === "unknown" ? "gone" : "server_trouble" };
  } catch {
    return { trouble: "offline" };
  } finally {
    clearTimeout(timer);
  }
}
