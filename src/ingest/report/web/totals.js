// The totals of the Files in view.

// "5 minutes ago" would be wrong on a page that is read next month.
function timeWords(last, now) {
  if (last === 0) return ["Never"];
  const [day, time] = formatTime(last).split(" ");
  return source.isLive ? [`${formatAge(now - last)} ago`, `${day} ${time} UTC`] : [day, `${time} UTC`];
}

function showTotals(tallies, pipelines, now) {
  const loaded = loadedOf(tallies);
  const last = loaded.reduce((latest, tally) => Math.max(latest, tally.time), 0);
  const files = (...standings) => sumOf(withStanding(tallies, ...standings), "files");
  const unloaded = ["gone", "settled", "undone", "superseded", "replaced"]
    .filter((standing) => files(standing) > 0)
    .map((standing) => listLink(standing, `${formatNumber(files(standing))} ${standing}`));
  const duplicates = sumOf(pipelines, "duplicates");
  const hasChanges = pipelines.some((pipeline) => pipeline.isCdc);
  const quarantined = sumOf(loaded, "quarantined");
  const total = (label, value, ...note) =>
    element("div.card", element("dt", label), element("dd.value", value), element("dd.dim", note));
  fill(
    byId("totals"),
    total(hasChanges ? "Rows and changes loaded" : "Rows loaded", formatNumber(sumOf(loaded, "rows")), formatBytes(sumOf(loaded, "bytes")),
      quarantined > 0 && ` · ${formatNumber(quarantined)} quarantined`),
    total("Files loaded", formatNumber(sumOf(loaded, "files")), `of ${formatNumber(sumOf(tallies, "files"))} seen`,
      unloaded.map((each) => [" · ", each]), duplicates > 0 && ` · ${countOf(duplicates, "duplicate")}`),
    total("Files waiting", formatNumber(files("waiting", "stuck")), `${formatNumber(files("loading"))} loading`),
    total("Last load", ...timeWords(last, now)),
  );
}
