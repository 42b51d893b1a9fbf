#include "ingest/health.h"

#include <algorithm>

#include "base/sql/writable.h"
#include "base/time.h"
#include "dest/delivery/facts.h"
#include "format/pgp/pgp.h"
#include "format/rows/protection/keys.h"
#include "ingest/load/memory.h"
#include "ingest/notify/notifier.h"
#include "ingest/reconcile.h"
#include "ingest/safeguards.h"

namespace filedge::ingest {
namespace {

Check timed_check(std::string name, const std::function<void()>& probe) {
  Check check{std::move(name)};
  const double started = steady_seconds();
  try {
    probe();
  } catch (const ConfigError& error) {
    check.error = error.what();
  } catch (const Unavailable& error) {
    check.error = error.what();
    check.was_reached = false;
  }
  check.seconds = steady_seconds() - started;
  return check;
}

void check_writable(audit::Database& audit) {
  if (audit.is_postgres()) {
    audit.read([](sql::Connection& connection) { sql::check_table_is_writable(connection, "etl_file_audit", ""); });
  } else if (audit.exists() || audit.shown_url() != audit::kDefaultUrl) {
    sql::check_file_is_writable(*audit.sqlite_file());
  }
}

}  // namespace

std::vector<Check> check_health(const pipeline::Pipeline& pipeline, const std::string& audit_url) {
  check_config(pipeline);
  std::optional<audit::Database> audit;
  std::vector<audit::Record> records;
  const auto probe_audit = [&] {
    audit.emplace(audit_url, sql::Access::kRead).open();
    check_writable(*audit);
    records = audit->records("pipeline = $1", {pipeline.name});
  };
  const Check keys = timed_check("keys", [&] { std::ranges::for_each(pipeline.reading.columns, rows::load_keys); });
  const bool has_keys = !keys.error;
  const auto probe_destination = [&] {
    pipeline::Pipeline impatient = pipeline;
    impatient.outage_timeout_seconds = 0;
    dest::Connector connector(impatient, sql::Access::kRead);
    connector.check_writable();
    dest::Inspection table = connector.inspect({delivery::kMigrationsFact, delivery::kProtectionFact});
    dest::Migrations::in(table.facts).refuse_if_unfinished(pipeline.dest_table, pipeline.file);
    if (!table.columns.empty() && has_keys)
      check_protection(pipeline, connector, table.facts[delivery::kProtectionFact]);
    if (!records.empty()) refuse_if_missing(missing_from(connector.ledger(), records), pipeline, *audit);
  };
  std::vector<Check> checks = {timed_check("audit_db", probe_audit), timed_check("destination", probe_destination)};
  if (std::ranges::any_of(pipeline.reading.columns, &pipeline::Column::is_protected)) checks.push_back(keys);
  if (pipeline.reading.pgp)
    checks.push_back(timed_check("pgp", [&] { format::check_pgp_keys(*pipeline.reading.pgp); }));
  if (pipeline.notify_url) checks.push_back(timed_check("notify", [&] { hook_url(pipeline); }));
  return checks;
}

}  // namespace filedge::ingest
