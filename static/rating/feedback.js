import { fill } from "./dom.js";
import { bySlot } from "./item/slots.js";

/** What a practice screen says of each slot's scores and marks. */
export function feedbackOn(item, scores, marks, questions, texts) {
  return bySlot(item.caption).map((caption, slot) => {
    const planted = item.planted?.[slot] ?? [];
    if (planted.length) return onPlanted(caption, planted, marks?.[slot] ?? [], texts);
    const fits = bySlot(item.fits)[slot];
    const truth = fits ? texts.practice_fits : texts.practice_unrelated;
    return truth + " " + onScores(scores[slot], fits, questions, texts);
  });
}

function onScores(scores, fits, questions, texts) {
  const asked = questions.map((question, number) => ({ ...question, score: scores[number] }));
  const checked = asked.filter((question) => question.measures !== "other");
  // A true caption may well leave much out.
  const ofTruth = checked.filter((question) => question.measures !== "coverage");
  const highIsRight = (question) => fits === (question.direction === "higher");
  const amiss = (fits && ofTruth.length ? ofTruth : checked).find((question) =>
    highIsRight(question) ? question.score <= 50 : question.score >= 50,
  );
  if (!amiss) return texts.practice_agreed;
  const usual = questions.length === 1 && amiss.low === texts.low && amiss.direction === "higher";
  if (usual) return fits ? texts.practice_higher : texts.practice_lower;
  const end = highIsRight(amiss) ? amiss.high : amiss.low;
  return fill(texts.practice_towards, { statement: amiss.statement, end });
}

function onPlanted(caption, planted, marks, texts) {
  const verdicts = planted.map(([start, end]) => {
    const found = marks.some((mark) => mark[0] < end && start < mark[1]);
    const text = [...caption].slice(start, end).join("");
    return fill(found ? texts.practice_found : texts.practice_missed, { text });
  });
  return [texts.practice_planted, ...verdicts].join(" ");
}
