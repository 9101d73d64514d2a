/**
 * A transport that sends nothing. Once `hit` is rated, its state is what `finish(answers)` returns.
 * Each answer is as the server would be sent it.
 */
export function localTransport(hit, finish) {
  const answers = [];
  function rating() {
    const reported = answers.filter((one) => one.score === null).map((one) => one.position);
    return { stage: "rating", hit: { ...hit, answered: answers.length, reported } };
  }
  return {
    state: async () => (answers.length < hit.items.length ? rating() : finish(answers)),
    consent: async (agreed) => (agreed ? rating() : { stage: "declined" }),
    claim: async () => rating(),
    overtaken: () => new Promise(() => {}),
    async save(_, answer) {
      answers[answer.position - 1] = answer;
    },
  };
}
