#include "dest/delivery/names.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/sha256.h"
#include "base/text.h"
#include "base/time.h"
#include "ingest/pipeline/file_names.h"

namespace filedge::delivery {
namespace {

// Files that were copied together are written in no order, and within about this long.
constexpr int64_t kMicrosOfOneCopy = 60 * kMicrosPerSecond;

// Reads numbers of a fixed width from a name.
struct Digits {
  std::string_view rest;
  std::string taken;

  // Takes nothing unless a number in this range is next, after at most one of the separators.
  bool take(size_t width, int lowest, int highest, std::string_view separators) {
    const size_t start = !rest.empty() && separators.find(rest[0]) != std::string_view::npos ? 1 : 0;
    const std::string_view digits = rest.substr(start, width);
    if (digits.size() < width || digits.find_first_not_of("0123456789") != std::string_view::npos) return false;
    if (const int number = std::stoi(std::string(digits)); number < lowest || number > highest) return false;
    taken += digits;
    rest.remove_prefix(start + width);
    return true;
  }

  bool is_at_end_of_number() const { return rest.empty() || rest[0] < '0' || rest[0] > '9'; }
};

// The date that `text` starts with, and its time of day if it has one.
std::optional<Digits> date_at(std::string_view text) {
  constexpr std::string_view kInDate = "-_./";
  constexpr std::string_view kInTime = "-_.:";
  Digits date{text};
  if (!date.take(4, 1900, 2199, "") || !date.take(2, 1, 12, kInDate) || !date.take(2, 1, 31, kInDate)) return {};
  Digits time = date;
  if (time.take(2, 0, 23, "T-_ ./") && time.take(2, 0, 59, kInTime)) {
    time.take(2, 0, 59, kInTime);
    if (time.is_at_end_of_number()) return time;
  }
  return date.is_at_end_of_number() ? std::optional(date) : std::nullopt;
}

struct DatedName {
  std::string rest;                // with a NUL for each date
  std::vector<std::string> dates;  // as digits
};

DatedName take_dates(std::string_view path) {
  DatedName name;
  path = unpacked_name(path);
  while (!path.empty()) {
    if (const std::optional<Digits> date = date_at(path)) {
      name.rest += '\0';
      name.dates.push_back(date->taken);
      path = date->rest;
      continue;
    }
    const size_t length = std::clamp<size_t>(path.find_first_not_of("0123456789"), 1, path.size());
    name.rest += path.substr(0, length);
    path.remove_prefix(length);
  }
  return name;
}

// The first by name of those within a minute of the oldest that is left, again and again.
std::vector<size_t> by_time_then_name(std::span<const Snapshot> files) {
  std::vector<size_t> by_time(files.size());
  std::iota(by_time.begin(), by_time.end(), size_t{0});
  std::ranges::sort(by_time, {}, [&](size_t i) { return files[i].modified_micros; });
  const auto by_name = [&](size_t left, size_t right) { return natural_less(files[left].path, files[right].path); };
  std::multiset<size_t, decltype(by_name)> near(by_name);
  std::vector<bool> is_placed(files.size());
  std::vector<size_t> order;
  for (size_t oldest = 0, next = 0; order.size() < files.size();) {
    while (is_placed[by_time[oldest]]) ++oldest;
    const int64_t limit = files[by_time[oldest]].modified_micros + kMicrosOfOneCopy;
    while (next < files.size() && files[by_time[next]].modified_micros <= limit) near.insert(by_time[next++]);
    order.push_back(near.extract(near.begin()).value());
    is_placed[order.back()] = true;
  }
  return order;
}

}  // namespace

std::string_view unpacked_name(std::string_view path) {
  path = pipeline::without_pgp_suffix(path);
  const size_t dot = std::min(path.rfind('.'), path.size());
  return std::ranges::count(kPackedSuffixes, ascii_lower(path.substr(dot))) > 0 ? path.substr(0, dot) : path;
}

std::optional<std::strong_ordering> order_by_date(std::string_view left, std::string_view right) {
  const DatedName one = take_dates(left);
  const DatedName other = take_dates(right);
  if (one.rest != other.rest || one.dates == other.dates) return std::nullopt;
  return one.dates <=> other.dates;
}

std::string series_of(std::string_view path) {
  const DatedName name = take_dates(path);
  return name.dates.empty() ? "" : sha256_hex(name.rest);
}

bool is_later(const Snapshot& file, const Snapshot& other) {
  const auto order = order_by_date(file.path, other.path);
  return order ? std::is_gt(*order) : file.modified_micros >= other.modified_micros;
}

// The files whose names differ only in their dates share out, by date, the places that they got by time.
std::vector<size_t> oldest_first(std::span<const Snapshot> files) {
  struct Series {
    std::vector<size_t> places;
    std::multimap<std::vector<std::string>, size_t> files_by_date;
  };
  std::vector<size_t> order = by_time_then_name(files);
  std::map<std::string, Series> all_series;
  for (size_t place = 0; place < order.size(); ++place) {
    DatedName name = take_dates(files[order[place]].path);
    Series& series = all_series[name.rest];
    series.places.push_back(place);
    series.files_by_date.emplace(std::move(name.dates), order[place]);
  }
  for (const auto& [rest, series] : all_series) {
    auto place = series.places.begin();
    for (const auto& [dates, file] : series.files_by_date) order[*place++] = file;
  }
  return order;
}

}  // namespace filedge::delivery
