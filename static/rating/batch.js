// The page inside a task on MTurk or Turkle. Its ratings leave in one field of the platform's form.

import { byId, create } from "./dom.js";
import { runPage } from "./flow.js";
import { localTransport } from "./local.js";
import { recall, remember } from "./memory.js";

const page = JSON.parse(byId("page-data").textContent);
const query = new URLSearchParams(location.search);
const [hitKey, ...cells] = Array.from(byId("batch-row").children, (cell) => cell.textContent);
const [practice, ...columns] = cells.map((cell) => JSON.parse(cell));

function preview() {
  const tag = { className: "tag", textContent: page.texts.preview };
  byId("count").before(create("span", tag));
  const hit = { practice, items: [], min_watch: page.min_watch, answered: 0, reported: [] };
  const transport = localTransport(hit, () => ({ stage: "previewed" }));
  runPage({ ...page, state: { stage: "rating", hit } }, transport);
}

/** The platform's form or, where it wraps the page in none, one that posts to MTurk. */
function platformForm() {
  if (byId("batch-answer").form) return byId("batch-answer").form;
  const form = create("form", { method: "post", id: "batch-form" });
  const origin = query.get("turkSubmitTo")?.replace(/\/$/, "");
  if (page.submit_origins.includes(origin)) form.action = origin + page.submit_path;
  const field = { type: "hidden", name: "assignmentId", value: query.get("assignmentId") };
  form.append(create("input", field), byId("batch-answer"));
  document.body.append(form);
  byId("batch-submit").setAttribute("form", form.id);
  return form;
}

async function takePart() {
  // Kept in the browser, so that a reload loses nothing.
  const memoryKey = [hitKey, location.pathname, query.get("assignmentId"), query.get("workerId")].join();
  const work = recall(memoryKey) ?? { answers: [] };
  const items = columns.filter(Boolean);
  const last = work.answers.at(-1);
  const hit = { practice, items, min_watch: page.min_watch, last, key: memoryKey };
  const local = localTransport(hit, finish);
  for (const answer of work.answers) local.save(hit, answer);

  function finish(answers) {
    byId("batch-answer").value = JSON.stringify({
      hit: hitKey,
      consent: work.consent,
      began: work.began,
      ended: work.ended,
      min_watch: hit.min_watch,
      ratings: answers.map((answer) => [
        answer.score,
        answer.seconds_played,
        answer.changes,
        answer.seconds_on_screen,
        answer.marks ?? [],
      ]),
    });
    const ready = { disabled: false, hidden: false, textContent: page.texts.submit };
    byId("hand-in").after(Object.assign(byId("batch-submit"), ready));
    return { stage: "unsent" };
  }

  const transport = {
    ...local,
    consent(agreed) {
      if (agreed) keep({ consent: page.consent_version, began: Date.now() });
      return local.consent(agreed);
    },
    save(_, answer) {
      work.answers[answer.position - 1] = answer;
      keep({ ended: Date.now() });
      return local.save(hit, answer);
    },
  };
  const keep = (news) => remember(memoryKey, Object.assign(work, news));

  // A platform may add a button of its own, which must not hand in half a HIT.
  platformForm().addEventListener("submit", (event) => {
    if (!byId("batch-answer").value) event.preventDefault();
  });
  runPage({ ...page, state: work.consent ? await local.state() : { stage: "consent" } }, transport);
}

if (query.get("assignmentId") === page.preview_id) preview();
else takePart();
