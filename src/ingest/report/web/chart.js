// Rows and Files over time: two rows of bars over one time axis.

const MOST_BARS = 60;
const A_MONDAY = 4 * DAY;

const chart = { buckets: [], step: DAY, chosen: null };

function defaultRange(first, last, now) {
  if (now - first < 47 * HOUR) return "hours";
  return now - last < 29 * DAY ? "days" : "all";
}

function periodOf(range, first, now) {
  if (range === "hours") return { step: HOUR, count: 48 };
  if (range === "days") return { step: DAY, count: 30 };
  const days = (now - first) / DAY;
  const step = days < MOST_BARS ? DAY : 7 * DAY * Math.ceil(days / 7 / MOST_BARS);
  return { step, count: Math.max(7, (startOf(now, step) - startOf(first, step)) / step + 1) };
}

const startOf = (time, step) => Math.floor((time - A_MONDAY) / step) * step + A_MONDAY;

// A snapshot keeps its place in the chart after the next has replaced it.
const onceLoaded = (tallies) => [...loadedOf(tallies), ...withStanding(tallies, "replaced").filter(({ rows }) => rows > 0)];

function bucketsOf(tallies, { step, count }, now) {
  const first = startOf(now, step) - (count - 1) * step;
  const buckets = Array.from({ length: count }, (_, n) => ({ start: first + n * step, rows: 0, files: 0, failed: 0 }));
  const add = (counted, key, from) => {
    for (const tally of counted) {
      const bucket = buckets[Math.floor((tally.time - first) / step)];
      if (bucket) bucket[key] += tally[from];
    }
  };
  add(onceLoaded(tallies), "rows", "rows");
  add(onceLoaded(tallies), "files", "files");
  add(withStanding(tallies, "failed", "retrying"), "failed", "files");
  return buckets;
}

// A round number, whose half is whole too.
function axisTop(highest) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(highest, 1)));
  return [1, 2, 3, 4, 6, 8, 10].map((factor) => factor * unit).find((top) => top >= highest && top % 2 === 0);
}

function plot(label, keys) {
  const top = axisTop(Math.max(...chart.buckets.map((bucket) => keys.reduce((sum, key) => sum + bucket[key], 0))));
  const bar = (bucket, key) =>
    bucket[key] > 0 && styled(element(`i.${key}`), { height: `${(100 * bucket[key]) / top}%` });
  return [
    element("p.series", label),
    element("div.scale", [top, top / 2, 0].map((value) => element("span", formatShort(value)))),
    element("div.bars", chart.buckets.map((bucket) => element("div", keys.map((key) => bar(bucket, key))))),
  ];
}

function tickLabel(start) {
  if (chart.step === HOUR) return `${formatDay(start)} ${formatTime(start).slice(11, 16)}`;
  return chart.step === DAY ? formatDay(start) : formatTime(start).slice(0, 10);
}

function periodLabel(start) {
  const day = formatTime(start).slice(0, 10);
  if (chart.step === HOUR) return `${formatTime(start).slice(0, 16)} UTC`;
  return chart.step === DAY ? day : `${countOf(chart.step / DAY / 7, "week")} from ${day}`;
}

// No bucket means the whole period.
function chooseBucket(index) {
  chart.chosen = index === null ? null : Math.max(0, Math.min(chart.buckets.length - 1, index));
  const buckets = chart.chosen === null ? chart.buckets : [chart.buckets[chart.chosen]];
  const failed = sumOf(buckets, "failed");
  fill(
    byId("readout"),
    element("span.dim", `${chart.chosen === null ? "In this period" : periodLabel(buckets[0].start)}: `),
    `${countOf(sumOf(buckets, "rows"), "row")} in ${countOf(sumOf(buckets, "files"), "File")}`,
    failed > 0 && [", ", element("span.bad", `${formatNumber(failed)} failed`)],
  );
  for (const bars of byId("chart").querySelectorAll(".bars")) {
    for (const [n, bar] of [...bars.children].entries()) bar.classList.toggle("chosen", n === chart.chosen);
  }
  byId("chart").ariaValueMax = chart.buckets.length - 1;
  byId("chart").ariaValueNow = chart.chosen ?? chart.buckets.length - 1;
  byId("chart").ariaValueText = byId("readout").textContent;
}

function showChart(tallies, pageTime, chosenRange) {
  const times = [...onceLoaded(tallies), ...withStanding(tallies, "failed", "retrying")].map((tally) => tally.time);
  const known = times.filter((time) => time !== null).sort((one, other) => one - other);
  // The database's clock may be ahead of the one that made the page.
  const now = Math.max(pageTime, known.at(-1) ?? 0);
  const range = chosenRange ?? defaultRange(known[0] ?? now, known.at(-1) ?? now, now);
  for (const button of byId("ranges").children) button.ariaPressed = button.value === range;

  const period = periodOf(range, known[0] ?? now, now);
  chart.step = period.step;
  chart.buckets = bucketsOf(tallies, period, now);
  const ticks = [0, 0.5, 1].map((share) => chart.buckets[Math.round(share * (period.count - 1))].start);
  fill(
    byId("chart"),
    plot("Rows", ["rows"]),
    plot("Files", ["files", "failed"]),
    element("div.ticks", ticks.map((start) => element("span", tickLabel(start)))),
  );
  chooseBucket(chart.chosen);
}

function listenToChart() {
  const area = byId("chart");
  const point = (event) => {
    const bars = area.querySelector(".bars")?.getBoundingClientRect();
    if (bars) chooseBucket(Math.floor(((event.clientX - bars.left) / bars.width) * chart.buckets.length));
  };
  area.addEventListener("pointermove", point);
  area.addEventListener("pointerdown", point);
  area.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && chooseBucket(null));
  area.addEventListener("blur", () => chooseBucket(null));
  area.addEventListener("keydown", (event) => {
    const from = chart.chosen ?? chart.buckets.length;
    const to = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: Infinity }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    chooseBucket(to);
  });
}
