#include "source/fetch/seen.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/file.h"
#include "base/text.h"
#include "store/store.h"

namespace filedge::fetch {
namespace {

constexpr size_t kMostMarks = 32;
constexpr int64_t kEntryBytes = sizeof(Identity);

std::string seen_path(const ApiSource& source) { return source.state_path(".seen"); }

}  // namespace

void extend_seen_list(const ApiSource& source, Position& position) {
  if (position.unlisted.empty()) return;
  const File list = File::open(seen_path(source), O_WRONLY | O_CREAT | O_APPEND);
  if (::ftruncate(list.descriptor(), position.listed_count() * kEntryBytes) != 0) {
    throw FileError("write", list.path(), errno);
  }
  list.write({reinterpret_cast<const char*>(position.unlisted.data()), position.unlisted.size() * kEntryBytes});
  list.sync();
  sync_folder(source.state_dir);

  std::vector<Mark>& marks = position.marks;
  Mark mark{position.cursor.value(), position.listed_count() + std::ssize(position.unlisted)};
  if (!marks.empty() && marks.back().cursor == mark.cursor) marks.pop_back();
  marks.push_back(std::move(mark));
  if (marks.size() > kMostMarks) marks.erase(marks.begin());
  position.unlisted = {};
}

void check_seen_list(const ApiSource& source, const Position& position) {
  const uint64_t size = store::stamp_of(seen_path(source)).value_or(store::Stamp()).size;
  if (std::cmp_greater_equal(size / kEntryBytes, position.listed_count())) return;
  throw ConfigError({seen_path(source)},
                    fmt::format(R"(this list of the records that have landed is missing or cut short, so they could )"
                                R"(land again. Restore it, or replace the state beside it with {{"cursor": "{}"}}.)",
                                printable(position.cursor.value_or(""))));
}

Seen::Seen(const ApiSource& source, const Position& position) : path_(seen_path(source)) {
  for (const Mark& mark : position.marks) {
    unread_marks_.emplace_back(CursorValue(mark.cursor, source.cursor.type), mark.count);
  }
}

uint32_t Seen::count(const Identity& identity, const CursorValue& value) {
  const auto unread_count = [&] { return unread_marks_.empty() ? 0 : unread_marks_.back().second; };
  const int64_t end = unread_count();
  while (!unread_marks_.empty() && value <= unread_marks_.back().first) unread_marks_.pop_back();
  if (const int64_t start = unread_count(); start < end) {
    identities_.resize(identities_.size() + (end - start));
    const std::span added = std::span(identities_).last(end - start);
    File::open(path_).read_at(start * kEntryBytes, {reinterpret_cast<char*>(added.data()), added.size_bytes()});
    std::ranges::sort(added);
    std::ranges::inplace_merge(identities_, identities_.end() - std::ssize(added));
  }
  return std::ranges::equal_range(identities_, identity).size();
}

}  // namespace filedge::fetch
