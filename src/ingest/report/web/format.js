// Numbers and times. Times are UTC, so that two people who read one page quote the same thing.

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

const formatNumber = new Intl.NumberFormat("en").format;
const formatShort = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
const formatDay = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", day: "numeric", month: "short" }).format;

const countOf = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatTime = (time) => (time === null ? "" : new Date(time).toISOString().slice(0, 19).replace("T", " "));
const sumOf = (items, key) => items.reduce((sum, item) => sum + item[key], 0);

// Offsets come as text, and keep every digit.
const formatOffsets = (ends) => [...new Set(ends)].map((offset) => formatNumber(BigInt(offset))).join("–");

function formatBytes(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 100 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

function formatAge(age) {
  if (age < 60_000) return "Seconds";
  if (age < 2 * HOUR) return countOf(Math.floor(age / 60_000), "minute");
  return age < 2 * DAY ? countOf(Math.floor(age / HOUR), "hour") : countOf(Math.floor(age / DAY), "day");
}

const pipelineLabel = (name) => (name === "" ? "(from Python Filedge)" : name);
