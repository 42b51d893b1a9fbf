// What the names and times of files say about them.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace filedge::delivery {

constexpr std::array<std::string_view, 3> kPackedSuffixes = {".gz", ".zst", ".zip"};

// Without one of those, in any letter case, and without PGP's suffix or a version after it.
std::string_view unpacked_name(std::string_view path);

// The order of two paths that differ only in a year-first date, and the time of day after it. Nothing for any
// others, and for the same date and time.
std::optional<std::strong_ordering> order_by_date(std::string_view left, std::string_view right);

// The same for paths that `order_by_date` can compare. Empty for one without a date.
std::string series_of(std::string_view path);

// A file that holds the whole table, or a part that later files may hold again.
struct Snapshot {
  std::string_view path;
  int64_t modified_micros = 0;
};

// By the dates in their names, else by their times; of two equal ones, each counts as later.
bool is_later(const Snapshot& file, const Snapshot& other);

// Their indexes, oldest first: by the dates in their names, else by times that are over a minute apart, else by name.
std::vector<size_t> oldest_first(std::span<const Snapshot> files);

}  // namespace filedge::delivery
