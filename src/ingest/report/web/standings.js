// The words for each audit::Standing, most urgent first.

const STANDINGS = {
  failed: {
    label: "Failed",
    tone: "bad",
    advice: "No run will try again. Mend the cause and requeue it, or dismiss it if its rows are not wanted.",
  },
  stuck: {
    label: "Stuck",
    tone: "bad",
    advice: "Held by a dead worker, or untouched for 30 minutes. Are runs still scheduled?",
  },
  retrying: { label: "Will retry", tone: "warn", advice: "The next run tries again." },
  quarantined: {
    label: "Quarantined rows",
    tone: "warn",
    advice: "The other rows are loaded. Mend these in the sidecar and redrop them, or dismiss them.",
  },
  gone: { label: "Gone", tone: "calm", advice: "It was changed or removed before it could load." },
  settled: { label: "Settled", tone: "calm", advice: "It failed, and was mended by a later File or dismissed." },
  undone: { label: "Undone", tone: "calm", advice: "Its rows were removed. It loads again only if it is requeued." },
  waiting: { label: "Waiting", tone: "busy" },
  loading: { label: "Loading", tone: "busy" },
  loaded: { label: "Loaded", tone: "good" },
  superseded: { label: "Superseded", tone: "calm", advice: "The table already held a later File." },
  replaced: { label: "Replaced", tone: "calm", advice: "A later, longer or corrected File took the place of its rows." },
  duplicate: { label: "Duplicate", tone: "calm", advice: "It unpacks to what another File holds." },
};

const badge = (standing) => element(`span.badge.${STANDINGS[standing].tone}`, STANDINGS[standing].label);
const withStanding = (tallies, ...standings) => tallies.filter((tally) => standings.includes(tally.standing));
const loadedOf = (tallies) => withStanding(tallies, "loaded", "quarantined");
const pipelineTag = (name) => element("bdi.tag", pipelineLabel(name));
