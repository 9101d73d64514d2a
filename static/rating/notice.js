import { byId, create, fill, pressed, showScreen, showText, wait } from "./dom.js";

const LEAVE_AFTER_MS = 2000;

/** A screen with a title and a text. Resolves when its `onward` button, if any, is pressed. */
export function showNotice(title, text, { onward, exit = {}, earlier, footnote } = {}) {
  byId("notice-title").textContent = title;
  byId("notice-text").textContent = text;
  byId("code").textContent = exit.code ?? "";
  byId("code-box").hidden = !exit.code;
  byId("leave").href = exit.url ?? "";
  byId("leave").hidden = !exit.url || Boolean(exit.form);
  byId("hand-in").onclick = () => leaveBy(exit);
  byId("hand-in").hidden = !exit.form;
  showText("onward", onward);
  byId("onward").classList.toggle("primary", !exit.url && !exit.code);
  showText("earlier-codes", earlier);
  showText("erasure", footnote);
  showScreen("notice");
  return pressed("onward");
}

/** The end page, or the reason that there is no work. Resolves if the person asks to go on. */
export function showLastPage(page, state, justFinished) {
  const { texts } = page;
  const { stage, exit = {}, pseudonym: name, unfinished, codes = [] } = state;
  const again = { declined: texts.reconsider, busy: texts.retry, paused: texts.retry }[stage];
  const others = codes.filter((code) => code !== exit.code).join(", ");
  const paragraphs = [
    fill(texts[stage], { name }),
    unfinished?.answered &&
      fill(texts.unfinished, { number: unfinished.answered, total: unfinished.total, name }),
    page.platform && wayBack(texts, state),
  ];
  byId("copy").textContent = texts.copy;
  byId("copy").onclick = () => copyCode(texts);
  // Only straight after the work, so that Back shows the code again; and a platform's own page
  // may refuse to be framed.
  const canLeave = exit.url && (exit.form || window.top === window);
  if (justFinished && canLeave) wait(LEAVE_AFTER_MS).then(() => leaveBy(exit));
  return showNotice(texts[stage + "_title"], paragraphs.filter(Boolean).join("\n\n"), {
    onward: state.another ? texts.another : again,
    exit,
    earlier: others && fill(texts.earlier_codes, { codes: others }),
    footnote: name && fill(texts.erasure, { name }),
  });
}

/** The next step for someone from a platform, where no button gives it. */
function wayBack(texts, { stage, exit = {}, another }) {
  if (exit.url || another || ["unsent", "previewed"].includes(stage)) return "";
  return exit.code ? texts.enter_code : texts.go_back;
}

function leaveBy(exit) {
  if (!exit.form) return location.assign(exit.url);
  if (byId("hand-in").disabled) return;
  byId("hand-in").disabled = true;
  const form = create("form", { method: "post", action: exit.url });
  for (const [name, value] of Object.entries(exit.form)) {
    form.append(create("input", { type: "hidden", name, value }));
  }
  document.body.append(form);
  form.submit();
}

async function copyCode(texts) {
  getSelection().selectAllChildren(byId("code"));
  try {
    await navigator.clipboard.writeText(byId("code").textContent);
  } catch {
    // Frames and plain HTTP have no clipboard. If this fails too, the code stays selected.
    if (!document.execCommand("copy")) return;
  }
  byId("copy").textContent = texts.copied;
}
