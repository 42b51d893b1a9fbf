#include "format/rows/values/time_zone.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "base/time.h"
#include "format/rows/values/time_scanner.h"

// See embed_zones.cmake.
extern "C" const char filedge_zones[];

namespace filedge::rows {
namespace {

template <typename Visit>
void for_each_zone(const Visit& visit) {
  for (const char* at = filedge_zones; *at != '\0';) {
    const std::string_view name = at;
    uint32_t size = 0;
    std::memcpy(&size, at + name.size() + 1, sizeof size);
    at += name.size() + 1 + sizeof size;
    visit(name, std::string_view(at, size));
    at += size;
  }
}

int64_t signed_big_endian(std::string_view bytes) {
  uint64_t value = (bytes[0] & 0x80) != 0 ? ~uint64_t{0} : 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return static_cast<int64_t>(value);
}

// One of the two blocks of a TZif file (RFC 8536): the first has times of four bytes, the second of eight.
struct TzifBlock {
  TzifBlock(std::string_view file, size_t time_bytes) {
    const auto count = [&](size_t index) { return signed_big_endian(file.substr(20 + index * 4, 4)); };
    times = file.substr(44, count(3) * time_bytes);
    type_indexes = file.substr(44 + times.size(), count(3));
    types = file.substr(44 + times.size() + type_indexes.size());
    abbreviations = types.substr(count(4) * 6, count(5));
    rest = types.substr(count(4) * 6 + count(5) + count(2) * (time_bytes + 4) + count(1) + count(0));
  }

  int offset_of_type(size_t type) const { return static_cast<int>(signed_big_endian(types.substr(type * 6, 4))); }
  std::string_view abbreviation_of_type(size_t type) const {
    const std::string_view from = abbreviations.substr(static_cast<unsigned char>(types[type * 6 + 5]));
    return from.substr(0, from.find('\0'));
  }

  std::string_view times, type_indexes, types, abbreviations, rest;
};

}  // namespace

std::unique_ptr<TimeZone> TimeZone::find(std::string_view name) {
  auto zone = std::make_unique<TimeZone>();
  const std::string wanted = ascii_lower(name);
  for_each_zone([&](std::string_view candidate, std::string_view file) {
    if (candidate.size() == name.size() && ascii_lower(candidate) == wanted) zone->read_tzif(file);
  });
  // Only bare offsets: UTC+2 is east of Greenwich to people, and west of it to POSIX.
  if (TimeScanner scanner(name); name.starts_with('+') || name.starts_with('-')) {
    if (const auto offset = scanner.offset(); offset && scanner.at_end()) zone->offsets_ = {*offset};
  }
  return zone->offsets_.empty() ? nullptr : std::move(zone);
}

std::vector<std::string> TimeZone::names() {
  std::vector<std::string> names;
  for_each_zone([&](std::string_view name, std::string_view) { names.emplace_back(name); });
  return names;
}

void TimeZone::read_tzif(std::string_view file) {
  const TzifBlock block(TzifBlock(file, 4).rest, 8);
  offsets_ = {block.offset_of_type(0)};
  abbreviations_ = {block.abbreviation_of_type(0)};
  for (size_t i = 0; i < block.type_indexes.size(); ++i) {
    changes_.push_back(signed_big_endian(block.times.substr(i * 8, 8)));
    const size_t type = static_cast<unsigned char>(block.type_indexes[i]);
    offsets_.push_back(block.offset_of_type(type));
    abbreviations_.push_back(block.abbreviation_of_type(type));
  }
  future_ = ZoneRule::parse(trim(block.rest));
}

int64_t TimeZone::to_local(int64_t utc_micros) const {
  return utc_micros + offset_at(utc_micros / kMicrosPerSecond) * kMicrosPerSecond;
}

int TimeZone::offset_at(int64_t utc_seconds) const {
  const size_t passed = std::ranges::upper_bound(changes_, utc_seconds) - changes_.begin();
  return passed == changes_.size() && future_ ? future_->offset_at(utc_seconds) : offsets_[passed];
}

std::string_view TimeZone::abbreviation_at(int64_t utc_seconds) const {
  const size_t passed = std::ranges::upper_bound(changes_, utc_seconds) - changes_.begin();
  if (passed == changes_.size() && future_) {
    return future_->offset_at(utc_seconds) == future_->standard_offset ? future_->standard_name : future_->summer_name;
  }
  return abbreviations_.empty() ? "" : abbreviations_[passed];
}

template <typename Accept>
std::optional<int64_t> TimeZone::first_instant(int64_t local_micros, const Accept& accept) const {
  constexpr int64_t kDay = 86'400;
  const int64_t local = local_micros / kMicrosPerSecond - (local_micros % kMicrosPerSecond < 0 ? 1 : 0);
  // No zone changes twice within two days. Where both offsets fit, the one before the change is the earlier instant.
  for (const int64_t near : {local - kDay, local + kDay}) {
    const int offset = offset_at(near);
    if (offset_at(local - offset) == offset && accept(local - offset)) return local_micros - offset * kMicrosPerSecond;
  }
  return std::nullopt;
}

std::optional<int64_t> TimeZone::to_utc(int64_t local_micros) const {
  return first_instant(local_micros, [](int64_t) { return true; });
}

std::optional<int64_t> TimeZone::to_utc(int64_t local_micros, std::string_view abbreviation) const {
  return first_instant(local_micros, [&](int64_t utc_seconds) {
    return ascii_lower(abbreviation_at(utc_seconds)) == ascii_lower(abbreviation);
  });
}

}  // namespace filedge::rows
