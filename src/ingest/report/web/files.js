// The File list: one page of it at a time, so that its size does not depend on the Audit DB's.

const PAGE_SIZE = 25;

const pageOf = (view) => Math.min(1e9, Math.max(1, parseInt(view.page, 10) || 1));

function fileRow(file, namesPipeline) {
  const pipeline = namesPipeline && pipelineTag(file.pipeline);
  const folder = file.path?.includes("/") && element("bdi.dim.small", `in ${file.path.slice(0, file.path.lastIndexOf("/"))}`);
  return element(
    "tr",
    element("td.name", element("div.line", fileLink(file), folder, pipeline), file.error && element("p.reason", file.error)),
    element("td", badge(file.standing)),
    element("td.number.rows", file.rows === undefined ? "" : formatNumber(file.rows)),
    element("td.number.dim.size", file.bytes === undefined ? "" : formatBytes(file.bytes)),
    element("td.dim.time", formatTime(file.time)),
    element("td.dim.hash", file.hash.slice(0, 12)),
  );
}

function searchFiles(view) {
  const { pipeline, standing, text } = view;
  const skip = (pageOf(view) - 1) * PAGE_SIZE;
  return source.search({ pipeline, standing, text: text?.trim() || null, skip, limit: PAGE_SIZE });
}

const showFiles = latestOnly(searchFiles, ({ total, files, ignored }, view, namesPipeline) => {
  const before = (pageOf(view) - 1) * PAGE_SIZE;
  fill(byId("rows"), files.map((file) => fileRow(file, namesPipeline)));
  const leftOut = ({ path, reason }) => element("li", element("bdi", path), element("span.dim", ` was left out: ${reason}`));
  fill(byId("ignored"), ignored.map(leftOut));
  const range = `${formatNumber(before + 1)}–${formatNumber(before + files.length)} of ${countOf(total, "File")}`;
  fill(byId("showing"), files.length > 0 ? range : total > 0 ? "No more Files" : "No File matches");
  // A button that is really disabled would drop the keyboard's focus.
  byId("newer").ariaDisabled = before === 0;
  byId("older").ariaDisabled = before + PAGE_SIZE >= total;
});

function listStandings() {
  const options = Object.entries(STANDINGS).map(([standing, { label }]) => new Option(label, standing));
  byId("standing").append(new Option("Any state", ""), ...options);
}
