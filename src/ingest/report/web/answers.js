// The first screen's three answers. Of several pipelines, each shows the one that is worst off.

const RUN_WORDS = {
  error: ["bad", "Stopped"],
  died: ["bad", "Died"],
  files_failed: ["warn", "Files failed"],
  interrupted: ["calm", "Interrupted"],
  ok: ["good", "Worked"],
};
const TONE_ORDER = ["bad", "warn", "calm", "busy", "good"];
// The concerns that mean rows are not in the table, with what each counts.
const MISSING_WORDS = {
  failed: (count) => `${countOf(count, "File")} failed`,
  late: (count) => `${countOf(count, "feed")} late`,
  stuck: (count) => `${countOf(count, "File")} stuck`,
  retrying: (count) => `${countOf(count, "File")} failing`,
  gap: (count) => `${countOf(count, "gap")} in offsets`,
  quarantined: (count) => `rows of ${countOf(count, "File")} in quarantine`,
};

const whenWords = (time, now) => (source.isLive ? `${formatAge(now - time).toLowerCase()} ago, ${utc(time)}` : utc(time));

function runAnswer({ run, isRunning }, now) {
  if (!run) return { tone: isRunning ? "busy" : "calm", value: isRunning ? "Running" : "None recorded", time: 0 };
  const [tone, value] = RUN_WORDS[run.outcome];
  const notes = [whenWords(run.time, now), tone !== "bad" && run.message, isRunning && "Another is running."];
  return { tone, value, notes, time: run.time };
}

function proofAnswer({ pipeline, proof, verify }, concerns, now) {
  if (!proof) return { tone: "calm", value: "Never verified", command: verify, time: 0 };
  const when = `${whenWords(proof.time, now)}, by ${proof.actor}`;
  const answer = (tone, value, note) => ({ tone, value, notes: [when, note], time: proof.time });
  if (proof.findings > 0) return answer("bad", countOf(proof.findings, "finding"));
  if (concerns.some((each) => each.pipeline === pipeline && each.kind === "findings")) {
    return answer("bad", "Not cleared", "It looked less far than the one that had findings.");
  }
  if (proof.counted === 0) return answer("good", "Proved", `Every value of ${countOf(proof.proved, "File")}`);
  const counted = `${formatNumber(proof.proved)} proved, ${formatNumber(proof.counted)} only counted`;
  return answer("warn", proof.proved > 0 ? "Partly proved" : "Only counted", `Files: ${counted}`);
}

function missingAnswer(concerns, tallies) {
  const isLost = (finding) => ["rows_missing", "not_in_ledger"].includes(finding.kind);
  const parts = Object.entries(MISSING_WORDS)
    .map(([kind, words]) => [sumOf(concerns.filter((each) => each.kind === kind), "count"), words])
    .filter(([count]) => count > 0)
    .map(([count, words]) => words(count));
  const hasLost = concerns.some((each) => each.findings.some(isLost));
  if (hasLost) parts.unshift("rows that verify did not find");
  if (parts.length > 0) {
    const isFault = hasLost || concerns.some((each) => each.isFault && each.kind in MISSING_WORDS);
    return { tone: isFault ? "bad" : "warn", value: "Yes", notes: [parts.join(" · ")] };
  }
  if (concerns.some((each) => each.kind === "run_stopped")) {
    return { tone: "warn", value: "Not known", notes: ["Files may be waiting that no run has seen."] };
  }
  const waiting = sumOf(withStanding(tallies, "waiting", "loading"), "files");
  const note = waiting > 0 ? `${countOf(waiting, "File")} on the way` : "Of the Files that runs have seen";
  return { tone: "good", value: "Nothing", notes: [note] };
}

function worstOf(pipelines, answerFor) {
  const rank = (answer) => TONE_ORDER.indexOf(answer.tone);
  const [worst] = pipelines
    .map((pipeline) => ({ ...answerFor(pipeline), pipeline: pipeline.pipeline }))
    .sort((one, other) => rank(one) - rank(other) || one.time - other.time);
  const which = pipelines.length > 1 && [pipelineTag(worst.pipeline), ` the worst off of ${pipelines.length}`];
  return { ...worst, notes: [which, ...(worst.notes ?? [])] };
}

function answerCard(id, question, { tone, value, notes, command }) {
  const card = element(
    `div.card.${tone}`,
    element("dt", question),
    element("dd.value", value),
    notes.filter(Boolean).map((note) => element("dd.dim", note)),
    command && element("dd", folded("How", command)),
  );
  card.id = id;
  return card;
}

let shownAnswers;

function showAnswers(pipelines, concerns, tallies, now) {
  byId("answers").hidden = pipelines.length === 0;
  if (pipelines.length === 0) return;
  const cards = [
    answerCard("last-run", "The last run", worstOf(pipelines, (each) => runAnswer(each, now))),
    answerCard("missing", "Is anything missing?", missingAnswer(concerns, tallies)),
    answerCard("last-proof", "The last proof", worstOf(pipelines, (each) => proofAnswer(each, concerns, now))),
  ];
  // Drawing them again would fold what the reader has opened.
  const text = cards.map((card) => card.className + card.textContent).join();
  if (text !== shownAnswers) fill(byId("answers"), cards);
  shownAnswers = text;
}
