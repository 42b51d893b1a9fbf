#include "ingest/proof/values/table_values.h"

#include <deque>

#include "ingest/proof/values/row_keys.h"

namespace filedge::proof {
namespace {

// One thread's share.
class Adder {
 public:
  Adder(const pipeline::Pipeline& pipeline, const dest::Ledger& ledger, const Layouts& layouts, bool with_keys)
      : ledger_(ledger), layouts_(layouts) {
    if (with_keys) keys_.emplace(pipeline.reading);
  }

  void add(std::string_view hash, std::span<const rows::Stored> values) {
    if (hash != hash_) turn_to(hash);
    if (!layout_) return;
    if (layout_->has_digest())
      current_->digest += rows::row_digest(layout_->setup->columns, layout_->digest_places, values);
    if (keys_) current_->keys += keys_->key(*layout_, layout_->places, values);
  }

  const std::unordered_map<std::string, Sums>& sums() const { return sums_; }

 private:
  void turn_to(std::string_view hash) {
    const auto entry = ledger_.find(hash_ = hash);
    layout_ = entry == ledger_.end() ? nullptr : &layouts_.of(entry->second);
    if (layout_) current_ = &sums_[hash_];
  }

  const dest::Ledger& ledger_;
  const Layouts& layouts_;
  std::optional<RowKeys> keys_;
  std::unordered_map<std::string, Sums> sums_;
  std::string hash_;
  const Layout* layout_ = nullptr;
  Sums* current_ = nullptr;
};

}  // namespace

TableValues read_table_values(const pipeline::Pipeline& pipeline, bool with_keys) {
  TableValues table;
  const dest::Ledger* ledger = nullptr;
  std::deque<Adder> adders;
  const dest::Scan scan{.start =
                            [&](const dest::Census& census) {
                              adders.clear();
                              ledger = &census.ledger;
                              table.layouts.emplace(pipeline, census);
                            },
                        .new_handler = [&]() -> dest::RowHandler {
                          return std::bind_front(&Adder::add,
                                                 &adders.emplace_back(pipeline, *ledger, *table.layouts, with_keys));
                        },
                        .may_use_threads = true};
  table.census = dest::Connector(pipeline, sql::Access::kRead).census(&scan);
  for (const Adder& adder : adders) {
    for (const auto& [hash, sums] : adder.sums()) {
      table.sums[hash].digest += sums.digest;
      table.sums[hash].keys += sums.keys;
    }
  }
  return table;
}

}  // namespace filedge::proof
