#include "dest/warehouse/table_setup.h"

#include "base/crash_point.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "dest/warehouse/cdc_statements.h"

namespace filedge::dest::warehouse {

// The head is read first. If another worker then creates and fills the table, the head has moved on, and nothing
// that `complete` does in the belief that there is no table can take effect.
Findings TableSetup::look() {
  Findings found;
  try {
    found.head = ledger_.read({}).head;
  } catch (const NoSuchTable&) {
    found.head.reset();
  }
  std::vector<TableColumn> live = service_.describe(dialect_.table_key());
  if (live.empty()) return found;
  found.shape = guard_columns(std::move(live), pipeline_, guard_rules(dialect_));
  if (!found.head || found.head->taken_over) service_.guard_settings(dialect_.table_key());

  if (found.head && !found.head->tombstones.empty() && !service_.describe(found.head->tombstones).empty()) {
    guard_cdc_signature(pipeline_, found.head->cdc_signature, dialect_.table(found.head->tombstones));
    found.has_tombstones = true;
    found.expiring.push_back(found.head->tombstones);
  }
  if (found.head) found.expiring.push_back(derived_name(dialect_.table_key(), "ledger"));
  std::erase_if(found.expiring, [&](const std::string& name) { return !service_.will_expire(name); });
  return found;
}

bool TableSetup::is_complete(const Findings& found) const {
  return found.head && found.shape && found.has_tombstones == pipeline_.reading.cdc.has_value() &&
         found.expiring.empty();
}

// The ledger comes before the table, so that a table without one can only be somebody else's.
void TableSetup::complete(const Findings& found) {
  if (!found.expiring.empty()) {
    for (const std::string& name : found.expiring) service_.keep_for_ever(name);
  } else if (!found.head) {
    ledger_.create(/*taken_over=*/found.shape.has_value());
  } else if (found.shape) {
    add_tombstones(*found.head, {pipeline_, dialect_, *found.shape});
  } else if (!start_afresh(*found.head)) {
    return;
  }
  crash_point("dest.setting_up");
  if (!found.shape) service_.execute(creating_table(pipeline_, dialect_));
  crash_point("dest.set_up");
}

bool TableSetup::start_afresh(const Head& head) {
  const Head fresh{.revision = random_hex(32), .leftover = head.intent ? head.intent->stage : head.leftover};
  if (!service_.changes_rows(ledger_.clearing(head.revision, fresh))) return false;
  if (!head.tombstones.empty()) service_.execute("DROP TABLE IF EXISTS " + dialect_.table(head.tombstones));
  return true;
}

// Each set of tombstones has a name that is never used again, so no slow worker can drop or empty the wrong one.
void TableSetup::add_tombstones(const Head& head, const Target& target) {
  if (const int64_t count = service_.query(counting_repeated_keys(target)).at(0).at(0).integer(); count > 0) {
    throw repeated_keys_error(pipeline_, count);
  }
  if (!head.tombstones.empty()) {
    log::warning("dest.tombstones", "table " + quote(head.tombstones) +
                                        " was dropped. The keys that CDC deleted are forgotten, so an "
                                        "older change can bring one back.");
  }
  Head next = head;
  next.revision = random_hex(32);
  next.tombstones = derived_name(dialect_.table_key(), "deleted") + "_" + random_hex(8);
  next.cdc_signature = cdc_signature(pipeline_);
  service_.execute(creating_tombstones(target, next.tombstones));
  if (service_.changes_rows(ledger_.replacing(head.revision, next))) return;
  // A statement that was sent twice touches nothing the second time.
  if (ledger_.read({}).head.tombstones != next.tombstones) {
    service_.execute("DROP TABLE IF EXISTS " + dialect_.table(next.tombstones));
  }
}

}  // namespace filedge::dest::warehouse
