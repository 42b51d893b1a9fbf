// What needs attention, and the totals under it.

const MOST_EXAMPLES = 3;

const OFFSET_CONCERNS = {
  gap: "Offsets that no loaded File holds.",
  overlap: "Offsets that two loaded Files hold, so their rows may be in the table twice.",
};

const listLink = (standing, label) => link({ standing, text: null, page: null }, label, "files");

function concern({ tone, title, advice, examples, more }) {
  return element(
    `div.concern.${tone}`,
    element("div", element("h3", title), element("p.dim", advice)),
    element("ul", examples, more && element("li.more", more)),
  );
}

function fileExample(file) {
  const reason = file.error ?? (file.quarantined ? `${countOf(file.quarantined, "row")} set aside` : null);
  const owner = file.owner && element("span.owner", "Owner: ", element("bdi", file.owner));
  return element("li", element("div.line", fileLink(file), owner), reason && element("p.reason", reason));
}

async function fileConcern(standing, pipeline) {
  const { total, files } = await source.search({ pipeline, standing, skip: 0, limit: MOST_EXAMPLES });
  if (total === 0) return null;
  return {
    ...STANDINGS[standing],
    title: `${countOf(total, "File")} ${STANDINGS[standing].concern}`,
    examples: files.map(fileExample),
    more: total > files.length && listLink(standing, `Show all ${formatNumber(total)}`),
  };
}

function offsetConcern(kind, partitions) {
  const total = sumOf(partitions.map((partition) => partition.counts), kind);
  if (total === 0) return null;
  const examples = partitions
    .flatMap((partition) => partition.faults.filter((fault) => fault.kind === kind).map((fault) => [partition, fault]))
    .slice(0, MOST_EXAMPLES)
    .map(([partition, fault]) =>
      element(
        "li",
        link({}, partitionLabel(partition), "coverage"),
        element("p.reason", describeFault(fault, partition.pipeline)),
      ),
    );
  return {
    tone: "bad",
    title: `${countOf(total, kind)} in offsets`,
    advice: OFFSET_CONCERNS[kind],
    examples,
    more: total > examples.length && link({ partitions: "all" }, `Show all ${formatNumber(total)}`, "coverage"),
  };
}

async function findConcerns(tallies, partitions, pipeline) {
  const standings = Object.keys(STANDINGS).filter(
    (standing) => STANDINGS[standing].concern && withStanding(tallies, standing).length > 0,
  );
  const ofFiles = await Promise.all(standings.map((standing) => fileConcern(standing, pipeline)));
  const ofOffsets = Object.keys(OFFSET_CONCERNS).map((kind) => offsetConcern(kind, partitions));
  const concerns = [...ofFiles, ...ofOffsets].filter(Boolean);
  return concerns.sort((one, other) => (other.tone === "bad") - (one.tone === "bad"));
}

const showAttention = latestOnly(findConcerns, (concerns, tallies, partitions) => {
  const isEmpty = tallies.length === 0;
  const isClear = concerns.length === 0;
  byId("attention").classList.toggle("clear", isClear && !isEmpty);
  fill(byId("attention-title"), isEmpty ? "No Files yet" : isClear ? "Nothing needs attention" : "Needs attention");
  const offsets = partitions.length > 0 ? ", and offsets have no gap or overlap" : "";
  const note = isEmpty ? "They appear after the first run." : `No File is failing, stuck or quarantined${offsets}.`;
  fill(byId("concerns"), isClear ? element("p.dim", note) : concerns.map(concern));
});

// "5 minutes ago" would be wrong on a page that is read next month.
function lastLoadWords(last, now) {
  if (last === 0) return ["Never"];
  const [day, time] = formatTime(last).split(" ");
  return source.isLive ? [`${formatAge(now - last)} ago`, `${day} ${time} UTC`] : [day, `${time} UTC`];
}

function showTotals(tallies, now) {
  const loaded = loadedOf(tallies);
  const last = loaded.reduce((latest, tally) => Math.max(latest, tally.time), 0);
  const files = (...standings) => sumOf(withStanding(tallies, ...standings), "files");
  const unloaded = ["gone", "settled", "undone", "superseded", "replaced", "duplicate"]
    .filter((standing) => files(standing) > 0)
    .map((standing) => listLink(standing, `${formatNumber(files(standing))} ${standing}`));
  const quarantined = sumOf(loaded, "quarantined");
  const total = (label, value, ...note) =>
    element("div.card", element("dt", label), element("dd.value", value), element("dd.dim", note));
  fill(
    byId("totals"),
    total("Rows loaded", formatNumber(sumOf(loaded, "rows")), formatBytes(sumOf(loaded, "bytes")),
      quarantined > 0 && ` · ${formatNumber(quarantined)} quarantined`),
    total("Files loaded", formatNumber(sumOf(loaded, "files")), `of ${formatNumber(sumOf(tallies, "files"))} seen`,
      unloaded.map((each) => [" · ", each])),
    total("Files waiting", formatNumber(files("waiting", "stuck")), `${formatNumber(files("loading"))} loading`),
    total("Last load", ...lastLoadWords(last, now)),
  );
}
