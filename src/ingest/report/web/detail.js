// One File: its record, history, manifest and lineage SQL.

const EVENT_TONES = { committed: "good", already_loaded: "good", failed: "bad", reclaimed: "warn", undone: "warn" };

// Pairs whose value is missing are left out.
function facts(...pairs) {
  const known = pairs.filter(([, value]) => value !== null && value !== undefined && value !== "");
  const show = (value) => (typeof value === "number" ? formatNumber(value) : value);
  return element("dl.facts", known.map(([label, value]) => [element("dt", label), element("dd", show(value))]));
}

const utc = (time) => time && `${formatTime(time)} UTC`;
const folded = (label, text) => element("details", element("summary", label), copyable(text));

function eventItem(event, file) {
  const by = [event.actor, event.run && `run ${event.run}`].filter(Boolean).join(" · ");
  return element(
    `li.${Object.hasOwn(EVENT_TONES, event.kind) ? EVENT_TONES[event.kind] : "calm"}`,
    element("div.line", element("strong", event.kind.replaceAll("_", " ")), element("span.dim", utc(event.time))),
    event.path !== file.name && event.path && element("p", element("bdi", event.path)),
    event.detail && element("p", event.detail),
    element("p.dim.small", by),
    event.manifest && folded("The manifest that came with it", event.manifest),
  );
}

const offsetsLine = (range) => element("p", partitionLabel(range), `: ${formatOffsets(range.offsets)}`);

function manifestPart({ manifest, source: name }) {
  if (!manifest) return element("p.dim", "This File came without one.");
  return [
    facts(
      ["Source", `${name} (${manifest.type})`],
      ["Producer", manifest.producer],
      ["Its run", manifest.run],
      ["Finished", utc(manifest.finished)],
      ["Records", manifest.records],
      manifest.offsets.length > 0
        ? ["Offsets", manifest.offsets.map(offsetsLine)]
        : ["Range", manifest.range && element("code", manifest.range)],
    ),
    manifest.text && folded("As delivered", manifest.text),
  ];
}

function quarantinePart({ faults, quarantined }) {
  const more = quarantined > faults.length && `and ${formatNumber(quarantined - faults.length)} more in the sidecar`;
  return element("ul.error.warn", faults.map((fault) => element("li", faultWords(fault))), more && element("li.dim", more));
}

const linkByHash = (hash, { pipeline }) => (hash ? fileLink({ hash, name: hash.slice(0, 12) }, pipeline) : null);

function fileParts(file) {
  const { advice, tone } = STANDINGS[file.standing];
  const history = element("ol.history", file.events.map((event) => eventItem(event, file)));
  return [
    element("p.line", badge(file.standing), element("span.dim", advice)),
    file.error && element(`p.error.${tone}`, file.error),
    file.faults && quarantinePart(file),
    file.command && copyable(file.command),
    facts(
      ["SHA-256", element("code", file.hash)],
      ["Pipeline", pipelineLabel(file.pipeline)],
      ["Owner", file.owner],
      ["Directory", file.directory],
      ["Path", file.path],
      ["Table", file.table],
      ["Record state", file.state],
      ["Rows", file.rows],
      ["Erased rows", file.erased || null],
      ["Digest of rows", file.digest && element("code", file.digest)],
      ["Loaded by", file.program && `filedge ${file.program}, with config ${file.config.slice(0, 12)}`],
      ["Redropped as", linkByHash(file.redroppedAs, file)],
      ["Redrop of", linkByHash(file.redropOf, file)],
      ["Quarantined", file.quarantined && `${countOf(file.quarantined, "row")} in ${file.sidecar ?? "a sidecar"}`],
      ["Size", file.bytes === undefined ? null : countOf(file.bytes, "byte")],
      ["Failed attempts", file.attempts || null],
      ["First seen", utc(file.seen)],
    ),
    element("h3", "History"),
    file.events.length > 0 ? history : element("p.dim", "Python Filedge kept none."),
    element("h3", "Manifest"),
    manifestPart(file),
    element("h3", "Its rows in the table"),
    copyable(file.sql),
    file.tableIsGuessed && element("p.dim.small", "The table is taken to have the pipeline's name; see --dest-table."),
  ];
}

let shownDetail;

const showDetail = latestOnly(
  (view) => view.file && source.file(view.in, view.file),
  (file, view) => {
    const dialog = byId("file");
    if (!view.file) return dialog.close();
    // Drawing it again would fold what the reader has opened.
    if (dialog.open && shownDetail === JSON.stringify(file)) return;
    shownDetail = JSON.stringify(file);
    fill(byId("file-title"), element("bdi", file?.name ?? "No such File"));
    fill(byId("detail"), file ? fileParts(file) : element("p.dim", `No one File here has the hash ${view.file}.`));
    if (!dialog.open) dialog.showModal();
  },
);
