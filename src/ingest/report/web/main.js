// Holds the data and the view, and draws one by the other. The view lives in the address, so it can be shared.

const POLL_MILLISECONDS = 3000;
const PATIENCE_MILLISECONDS = 8000;
const TYPING_MILLISECONDS = 120;
const VIEW_KEYS = ["pipeline", "range", "partitions", "text", "standing", "page", "file", "in"];

let view = viewInAddress();
let overview = null;
let attention = null;
let hasTrouble = false;

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const found = Object.fromEntries(VIEW_KEYS.map((key) => [key, given.get(key)]));
  return Object.hasOwn(STANDINGS, found.standing) ? found : { ...found, standing: null };
}

function showTrouble(error) {
  hasTrouble = error !== null;
  byId("trouble").hidden = !hasTrouble;
  const advice = source.isLive ? "This page may be out of date." : "The browser may be too old, or the file damaged.";
  fill(byId("trouble"), hasTrouble && `${error.message} ${advice}`);
  if (overview) showHeader();
}

const pipelineNames = () => overview.pipelines.map(({ pipeline }) => pipeline);
const inView = (items) => items.filter((item) => view.pipeline === null || item.pipeline === view.pipeline);

function showHeader() {
  const names = pipelineNames();
  const title = overview.title || (names.length === 1 && names[0]);
  document.title = title ? `${visibleText(title)} · Filedge audit` : "Filedge audit";
  fill(byId("title"), "Filedge audit", title && element("bdi", title));
  const asOf = `${source.isLive ? (hasTrouble ? "Not live; as of" : "Live, as of") : "Exported"} ${utc(overview.time)}`;
  fill(byId("as-of"), asOf);
  fill(byId("printed-title"), "Filedge audit", title && [" · ", element("bdi", title)], ` · ${asOf}`);

  if (view.pipeline !== null && !names.includes(view.pipeline)) names.push(view.pipeline);
  const menu = byId("pipeline");
  menu.hidden = names.length < 2;
  const option = (label, name) => new Option(visibleText(label), JSON.stringify(name));
  fill(menu, option("All pipelines", null), names.map((name) => option(pipelineLabel(name), name)));
  menu.value = JSON.stringify(view.pipeline);
}

// `changed` names the parts of the view that have changed; by default the data has.
async function draw(changed = VIEW_KEYS) {
  if (!overview) return;
  const touches = (...keys) => keys.some((key) => changed.includes(key));
  const tallies = inView(overview.tallies);
  showHeader();
  const pipelines = inView(overview.pipelines);
  const [concerns, partitions] = attention ? [inView(attention.concerns), inView(attention.partitions)] : [];
  showTotals(tallies, pipelines, overview.time);
  showChart(tallies, overview.time, view.range);
  if (attention) showAnswers(pipelines, concerns, tallies, overview.time);
  if (attention) showCoverage(partitions, view.partitions === "all");
  byId("standing").value = view.standing ?? "";

  const namesPipeline = view.pipeline === null && pipelineNames().length > 1;
  await Promise.all([
    touches("pipeline") && attention && showAttention(concerns, partitions, tallies),
    touches("pipeline", "text", "standing", "page") && showFiles(view, namesPipeline),
    touches("file", "in") && showDetail(view),
  ]);
}

function setView(next) {
  const changed = VIEW_KEYS.filter((key) => next[key] !== view[key]);
  view = next;
  if (changed.includes("text") && byId("text").value !== view.text) byId("text").value = view.text ?? "";
  return draw(changed).catch(showTrouble);
}

// Only opening a File is a step that Back undoes: on a phone that is how a panel is closed. So there is at most one.
function go(changes) {
  const next = { ...view, ...changes };
  if (next.file && !view.file) history.pushState({ isStep: true }, "", fragment(next));
  else history.replaceState(history.state, "", fragment(next));
  return setView(next);
}

function closeFile() {
  if (history.state?.isStep) history.back();
  else go({ file: null, in: null });
}

const dataAsText = () => JSON.stringify([overview?.tallies, overview?.lastEvent, attention]);

async function refresh() {
  const before = dataAsText();
  const [newOverview, newAttention] = [source.overview(), source.attention()];
  // What needs attention is the slowest to come, and the first time there is nothing else to look at.
  const drawFirst = (first) => {
    overview = first;
    return draw();
  };
  const early = overview === null && newOverview.then(drawFirst);
  [overview, attention] = await Promise.all([newOverview, newAttention, early]);
  await draw(hasTrouble || dataAsText() !== before ? VIEW_KEYS : []);
  showTrouble(null);
}

async function keepFresh() {
  // A server that hangs gives no error.
  const alarm = source.isLive && setTimeout(showTrouble, PATIENCE_MILLISECONDS, new Error("The server does not answer."));
  if (!document.hidden || overview === null) await refresh().catch(showTrouble);
  clearTimeout(alarm);
  if (source.isLive) setTimeout(keepFresh, POLL_MILLISECONDS);
}

async function onClick(event) {
  if (event.target.matches(".copy")) return copyFrom(event.target);
  const anchor = event.target.closest("a");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await go(JSON.parse(anchor.dataset.go ?? "{}"));
  if (!anchor.dataset.section) return;
  byId(anchor.dataset.section).scrollIntoView();
  byId(`${anchor.dataset.section}-title`).focus({ preventScroll: true });
}

function listen() {
  const on = (id, type, action) => byId(id).addEventListener(type, (event) => action(event.target));
  const turnPage = (by) => async (button) => {
    if (button.ariaDisabled === "true") return;
    await go({ page: String(pageOf(view) + by) });
    byId("files").scrollIntoView();
  };
  let typing;
  on("text", "input", (box) => {
    clearTimeout(typing);
    typing = setTimeout(() => go({ text: box.value || null, page: null }), TYPING_MILLISECONDS);
  });
  on("standing", "change", (menu) => go({ standing: menu.value || null, page: null }));
  on("pipeline", "change", (menu) => go({ pipeline: JSON.parse(menu.value), page: null }));
  on("ranges", "click", (button) => button.value && go({ range: button.value }));
  on("all-partitions", "click", () => go({ partitions: view.partitions ? null : "all" }));
  on("newer", "click", turnPage(-1));
  on("older", "click", turnPage(1));
  on("close", "click", () => byId("file").close());
  on("file", "pointerdown", (target) => target === byId("file") && target.close());
  on("file", "close", (dialog) => !dialog.open && view.file && closeFile());

  document.addEventListener("click", onClick);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("text") || byId("file").open) return;
    event.preventDefault();
    byId("text").focus();
  });
  addEventListener("popstate", () => setView(viewInAddress()));
  listenToChart();
}

listStandings();
byId("text").value = view.text ?? "";
listen();
keepFresh();
