import { fill, pressOnEnter, showProgress } from "./dom.js";
import { bySlot } from "./item/slots.js";
import { showNotice } from "./notice.js";

export async function practise(screen, texts, hit) {
  const total = hit.practice.length;
  for (const [index, item] of hit.practice.entries()) {
    const fits = bySlot(item.fits);
    showProgress(fill(texts.practice_progress, { number: index + 1, total }), 0);
    await screen.ask(item, {
      following: hit.practice[index + 1] ?? hit.items[0],
      label: texts.next,
      feedback: (scores) => scores.map((score, slot) => feedbackOn(score, fits[slot], texts)),
    });
  }
  if (!total || !hit.items.length) return;
  const text = fill(texts.practised, { total: hit.items.length });
  const started = showNotice(texts.practised_title, text, { onward: texts.start });
  pressOnEnter("onward");
  await started;
}

function feedbackOn(score, fits, texts) {
  if (fits) {
    return texts.practice_fits + " " + (score > 50 ? texts.practice_agreed : texts.practice_higher);
  }
  return texts.practice_unrelated + " " + (score < 50 ? texts.practice_agreed : texts.practice_lower);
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
  let interrupted;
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
    const seconds = Math.round(answer.seconds * 100) / 100;
    last = { position, score: answer.score, seconds_played: seconds, changes };
    noteReport(last);
    outbox.add(last);
  }

  while ((last?.position ?? 0) < total) {
    const position = (last?.position ?? 0) + 1;
    const answer = await askAt(position, { canGoBack: Boolean(last), earlier: interrupted });
    interrupted = answer.back ? answer : undefined;
    if (!answer.back) {
      send(position, answer, 0);
      continue;
    }
    const watched = last.score !== null;
    const earlier = { score: last.score, seconds: last.seconds_played, watched, reportable: true };
    const changed = await askAt(last.position, { earlier, note: texts.changing });
    if (String(changed.score) !== String(last.score)) send(last.position, changed, last.changes + 1);
  }
}
