import { fill, pressOnEnter, showProgress } from "./dom.js";
import { feedbackOn } from "./feedback.js";
import { recall, remember } from "./memory.js";
import { showNotice } from "./notice.js";

export async function practise(screen, texts, hit) {
  const total = hit.practice.length;
  for (const [index, item] of hit.practice.entries()) {
    showProgress(fill(texts.practice_progress, { number: index + 1, total }), 0);
    await screen.ask(item, {
      following: hit.practice[index + 1] ?? hit.items[0],
      label: texts.next,
      feedback: (scores, marks) => feedbackOn(item, scores, marks, screen.questions, texts),
    });
  }
  if (!total || !hit.items.length) return;
  const text = fill(texts.practised, { total: hit.items.length });
  const started = showNotice(texts.practised_title, text, { onward: texts.start });
  pressOnEnter("onward");
  await started;
}

/** The latest answer, counting those that an earlier page left unsent, or null. */
export function lastAnswer(hit, outbox) {
  const saved = hit.last && { ...hit.last, position: hit.answered };
  const unsent = outbox.waiting.at(-1);
  return unsent && unsent.position >= hit.answered ? unsent : saved;
}

/** Asks for the remaining ratings. */
export async function rateItems(screen, texts, hit, outbox) {
  const total = hit.items.length;
  let last = lastAnswer(hit, outbox);
  // Marks take long to make, so those on the open screen outlast a reload.
  const draftKey = (hit.save_url ?? hit.key)?.concat("draft");
  const keepDraft = (draft) => draftKey && remember(draftKey, draft);
  let interrupted = draftKey && recall(draftKey);
  const reported = new Set(hit.reported);
  const noteReport = ({ position, score }) => reported[score === null ? "add" : "delete"](position);
  outbox.waiting.forEach(noteReport);

  // As on the server, a reported screen counts for as many items as it has captions.
  function tooManyWith(position) {
    const lost = hit.items.filter((_, index) => index + 1 === position || reported.has(index + 1));
    const captionsOn = (screens) => screens.flatMap((one) => one.caption).length;
    return 2 * captionsOn(lost) > captionsOn(hit.items);
  }

  function askAt(position, options) {
    showProgress(fill(texts.progress, { number: position, total }), (position - 1) / total);
    return screen.ask(hit.items[position - 1], {
      following: hit.items[position],
      label: position === total ? texts.finish : texts.next,
      tooManyReports: tooManyWith(position),
      ...options,
    });
  }

  function send(position, answer, changes) {
    const rounded = (seconds) => Math.round(seconds * 100) / 100;
    const { score, marks } = answer;
    const [played, onScreen] = [answer.seconds, answer.onScreen].map(rounded);
    last = { position, score, seconds_played: played, changes, seconds_on_screen: onScreen };
    if (marks && score !== null) last.marks = marks;
    noteReport(last);
    outbox.add(last);
  }

  while ((last?.position ?? 0) < total) {
    const position = (last?.position ?? 0) + 1;
    const answer = await askAt(position, {
      canGoBack: Boolean(last),
      earlier: interrupted?.position === position ? interrupted : undefined,
      onChange: (given) => given.marks && keepDraft({ ...given, position }),
    });
    interrupted = answer.back && { ...answer, position };
    if (!answer.back) {
      send(position, answer, 0);
      keepDraft(null);
      continue;
    }
    const watched = last.score !== null;
    const { score, marks, seconds_played: seconds, seconds_on_screen: onScreen } = last;
    const earlier = { score, marks, seconds, onScreen, watched, read: watched, reportable: true };
    const changed = await askAt(last.position, { earlier, note: texts.changing });
    if (substance(changed) !== substance(last)) send(last.position, changed, last.changes + 1);
  }
}

const substance = ({ score, marks }) => JSON.stringify([score, score === null ? null : marks]);
