// What needs attention: the Audit DB's list, with a few examples of each.

const MOST_EXAMPLES = 3;

const listLink = (standing, label, pipeline = view.pipeline) =>
  link({ standing, pipeline, text: null, page: null }, label, "files");

function faultWords({ row, line, column, reason }) {
  const place = [`Row ${formatNumber(row)}`, line > 0 && `line ${formatNumber(line)}`, column && `column '${column}'`];
  return `${place.filter(Boolean).join(", ")}: ${reason}`;
}

function fileExample(file) {
  const first = file.faults?.length > 0 ? `. ${faultWords(file.faults[0])}` : "";
  const reason = file.error ?? (file.quarantined ? `${countOf(file.quarantined, "row")} set aside${first}` : null);
  const owner = file.owner && element("span.owner", "Owner: ", element("bdi", file.owner));
  return element("li", element("div.line", fileLink(file), owner), reason && element("p.reason", reason));
}

async function fileExamples({ kind, pipeline }) {
  const { total, files } = await source.search({ pipeline, standing: kind, skip: 0, limit: MOST_EXAMPLES });
  const more = total > files.length && listLink(kind, `Show all ${formatNumber(total)}`, pipeline);
  return [files.map(fileExample), more && element("li.more", more)];
}

function offsetExamples({ kind, pipeline, count }, partitions) {
  const examples = partitions
    .filter((partition) => partition.pipeline === pipeline)
    .flatMap((partition) => partition.faults.filter((fault) => fault.kind === kind).map((fault) => [partition, fault]))
    .slice(0, MOST_EXAMPLES)
    .map(([partition, fault]) =>
      element("li", link({}, partitionLabel(partition), "coverage"), element("p.reason", describeFault(fault, pipeline))),
    );
  const more = count > examples.length && link({ partitions: "all" }, `Show all ${formatNumber(count)}`, "coverage");
  return [examples, more && element("li.more", more)];
}

function findingExample(finding, pipeline) {
  const kind = element("code", finding.kind);
  const line = element("div.line", finding.name && fileLink(finding, pipeline), kind);
  return element("li", line, element("p.reason", finding.problem));
}

function examplesOf(concern, partitions) {
  if (concern.kind in STANDINGS) return fileExamples(concern);
  if (concern.kind === "gap" || concern.kind === "overlap") return offsetExamples(concern, partitions);
  const findings = concern.findings.slice(0, MOST_EXAMPLES);
  return [
    concern.message && element("li", element("p.reason", textNodes(concern.message, "\n"))),
    findings.map((finding) => findingExample(finding, concern.pipeline)),
    findings.length > 0 && concern.count > findings.length &&
      element("li.reason", `and ${formatNumber(concern.count - findings.length)} more`),
    concern.command && element("li", copyable(concern.command)),
  ];
}

async function concernBlock(concern, partitions) {
  // For Files the page has advice of its own, since each File has its command.
  const advice = (STANDINGS[concern.kind]?.advice ?? concern.advice).replaceAll("`", "");
  return element(
    `div.concern.${concern.isFault ? "bad" : "warn"}`,
    element("div", element("div.line", element("h3", concern.title), pipelineTag(concern.pipeline)), element("p.dim", advice)),
    element("ul", await examplesOf(concern, partitions)),
  );
}

const showAttention = latestOnly(
  (concerns, partitions) => Promise.all(concerns.map((concern) => concernBlock(concern, partitions))),
  (blocks, _, partitions, tallies) => {
    const isClear = blocks.length === 0;
    const isEmpty = isClear && tallies.length === 0;
    byId("attention").classList.toggle("clear", isClear && !isEmpty);
    fill(byId("attention-title"), isEmpty ? "No Files yet" : isClear ? "Nothing needs attention" : "Needs attention");
    const offsets = partitions.length > 0 ? ", and offsets have no open gap or overlap" : "";
    const note = isEmpty ? "They appear after the first run." : `No File is failing, stuck or quarantined${offsets}.`;
    fill(byId("concerns"), isClear ? element("p.dim", note) : blocks);
  },
);
