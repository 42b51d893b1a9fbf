// Offset coverage: a bar for each partition, with its faults marked and spelled out.

const PARTITIONS_AT_FIRST = 8;
// With more than these, the bars alone make the better overview.
const FAULTS_AT_FIRST = 3;

const FATES = {
  waiting: "is waiting",
  failed: "has failed",
  gone: "was removed before it loaded",
  undone: "was undone",
  duplicate: "was taken for a duplicate",
};

const partitionLabel = ({ topic, partition }) =>
  topic ? [element("bdi", topic), `, partition ${partition}`] : `Partition ${partition}`;

function describeFault({ kind, offsets, files }, pipeline) {
  const [one, other] = files.map((file) => fileLink(file, pipeline));
  const range = formatOffsets(offsets);
  if (kind === "overlap") return [`${range} loaded by both `, one, " and ", other];
  if (kind === "allowed") return `${range} missing, as verify was told to allow`;
  return one ? [`${range} not loaded: `, one, ` ${FATES[files[0].fate]}`] : `${range} missing: no File has been seen`;
}

function coverageBar({ extent, faults }) {
  const [first, last] = extent.map(BigInt);
  const percent = (count) => (100 * Number(count)) / Number(last - first + 1n);
  const mark = ({ kind, offsets }) => {
    const [from, to] = offsets.map(BigInt);
    // One missing offset among millions must still show, also at the very end.
    const left = `min(${percent(from - first)}%, 100% - 4px)`;
    return styled(element(`i.${kind}`), { left, width: `${percent(to - from + 1n)}%` });
  };
  return element("div.track", faults.toReversed().map(mark));
}

const faultCount = ({ counts }) => counts.gap + counts.overlap + counts.waiting + counts.allowed;
const isFaulty = ({ counts }) => counts.gap + counts.overlap > 0;

function partitionRow(partition, listsFaults) {
  const { counts, deadLetters } = partition;
  const listed = listsFaults ? partition.faults : [];
  const unlisted = listsFaults ? faultCount(partition) - listed.length : 0;
  const verdict = ["gap", "overlap"].filter((kind) => counts[kind] > 0).map((kind) => countOf(counts[kind], kind));
  return element(
    "li.partition",
    element("span", `Partition ${partition.partition}`),
    coverageBar(partition),
    element("span.dim.extent", formatOffsets(partition.extent)),
    isFaulty(partition)
      ? element("span.verdict.bad", verdict.join(", "))
      : element(`span.verdict.${counts.waiting > 0 ? "busy" : "good"}`, counts.waiting > 0 ? "Waiting" : counts.allowed > 0 ? "As allowed" : "Complete"),
    listed.map((fault) => element("p.reason", describeFault(fault, partition.pipeline))),
    unlisted > 0 && element("p.reason", `and ${formatNumber(unlisted)} more; see filedge verify`),
    deadLetters > 0 && element("p.reason", countOf(deadLetters, "dead letter")),
  );
}

function showCoverage(partitions, expanded) {
  byId("coverage").hidden = byId("to-coverage").hidden = partitions.length === 0;
  byId("coverage").classList.toggle("expanded", expanded);
  const hasFewFaults = partitions.reduce((sum, partition) => sum + faultCount(partition), 0) <= FAULTS_AT_FIRST;
  const faultyFirst = partitions.toSorted((one, other) => isFaulty(other) - isFaulty(one));
  const shown = new Set(expanded ? partitions : faultyFirst.slice(0, PARTITIONS_AT_FIRST));
  const topics = Map.groupBy(
    partitions.filter((partition) => shown.has(partition)),
    ({ pipeline, topic, topicId }) => JSON.stringify([pipeline, topic, topicId]),
  );
  const topicBlock = (members) => {
    const { pipeline, topic, topicId } = members[0];
    const wasRecreated = partitions.some((other) => other.topic === topic && other.topicId !== topicId);
    const note = [wasRecreated && ` (${topicId})`, " → ", element("bdi", pipelineLabel(pipeline))];
    return [
      element("h3", element("bdi", topic || "Unnamed topic"), element("span.dim", note)),
      element("ul", members.map((partition) => partitionRow(partition, expanded || hasFewFaults))),
    ];
  };
  fill(byId("partitions"), [...topics.values()].map(topicBlock));

  byId("all-partitions").hidden = !expanded && hasFewFaults && partitions.length <= PARTITIONS_AT_FIRST;
  byId("all-partitions").ariaExpanded = expanded;
  fill(byId("all-partitions"), expanded ? "Show less" : `Show ${countOf(partitions.length, "partition")} in detail`);
}
