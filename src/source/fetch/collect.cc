#include "source/fetch/collect.h"

#include <fmt/format.h>

#include "base/crash_point.h"
#include "base/log.h"
#include "base/stop.h"
#include "base/text.h"
#include "source/fetch/pages.h"

namespace filedge::fetch {
namespace {

constexpr int kMostRechecks = 4;

struct Walk {
  int64_t pages_with_records = 0;
  int64_t admitted = 0;
};

// Between two pages, a record that leaves or moves pulls another back onto a page that was read. And in a listing
// that is not in the cursor's order, a record that changes behind us is passed by one that changes ahead.
bool may_have_missed_records(const Paging& paging, const Walk& walk, bool is_in_order) {
  const bool had_more_pages = walk.pages_with_records > 1 || paging.kind == Paging::Kind::kPage;
  return had_more_pages && paging.recheck.value_or(paging.kind != Paging::Kind::kToken || !is_in_order);
}

// A blank line that spells `number` in spaces and tabs.
std::string blank_line_for(size_t number) {
  std::string line;
  for (; number > 0; number /= 2) line += number % 2 == 0 ? ' ' : '\t';
  return line + '\n';
}

}  // namespace

Collected collect(const ApiSource& source, Api& api, const Position& start, landing::FileWriter& out,
                  const OnProgress& on_progress) {
  Frontier frontier(source, start);
  int64_t record_count = 0;
  bool lacks_ids = false;
  const auto take_page = [&](std::span<const JsonView> records, Walk& walk) {
    walk.pages_with_records += records.empty() ? 0 : 1;
    for (const JsonView& record : frontier.admit(records)) {
      out.buffer().append(record.text()).append(1, '\n');
      out.flush_if_full();
      ++walk.admitted;
      lacks_ids = lacks_ids || !has_id(source, record);
    }
    on_progress(api.requests(), record_count + walk.admitted);
    crash_point("fetch.page_read");
    throw_if_stop_requested();
  };
  const std::optional<std::string> from = value_to_ask_from(source, start);
  const auto walk_listing = [&] {
    Walk walk;
    frontier.restart();
    for (Pairs filter : source.parts) {
      if (from) filter.emplace_back(source.cursor.param, *from);
      for (Pages pages(source, api, std::move(filter)); pages.next();) take_page(pages.records(), walk);
    }
    record_count += walk.admitted;
    return walk;
  };

  const Walk first = walk_listing();
  if (frontier.older_count() > 0) {
    log::warning("fetch.older_records",
                 fmt::format("the API sent {} older than asked for. Check that {} filters by {}.",
                             count_of(frontier.older_count(), "record"), quote(source.cursor.param),
                             quote(source.cursor.field)));
  }
  if (frontier.has_doubts() ||
      (first.admitted > 0 && may_have_missed_records(source.paging, first, frontier.is_in_order()))) {
    frontier.hold_cursor();
    for (int rechecks = 1; walk_listing().admitted > 0; ++rechecks) {
      if (rechecks < kMostRechecks) continue;
      throw ConfigError(
          "each reading of the pages gave other records below the cursor, so nothing was promoted. If records differ "
          "from one request to the next, name what identifies them in id_field. Else give query a stable order.");
    }
  }
  Position position = frontier.take_position();
  // These may be the equals of an earlier File's records, and the loader takes equal bytes for a File sent twice.
  if (lacks_ids && position.cursor == start.cursor) {
    out.buffer() += blank_line_for(position.listed_count() + position.unlisted.size());
  }
  return {record_count, std::move(position)};
}

}  // namespace filedge::fetch
