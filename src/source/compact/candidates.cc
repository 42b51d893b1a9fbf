#include "source/compact/candidates.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "format/format.h"
#include "format/manifest/file_names.h"
#include "format/ndjson/ndjson.h"

namespace filedge::compact {
namespace {

bool is_wanted(const std::string& name, const std::string& pattern) {
  if (!pattern.empty()) return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  return format::format_by_extension(name) == &format::kNdjson && !ascii_lower(name).ends_with(".zip");
}

}  // namespace

std::vector<store::Entry> list_candidates(const Request& request) {
  auto entries = store::list_folder(request.source);
  if (!entries) {
    log::warning("compact.no_directory", quote(request.source) + " does not exist.");
    return {};
  }
  std::erase_if(*entries, [](const store::Entry& entry) {
    return entry.kind != store::Entry::Kind::kFile || manifest::is_never_a_file(entry.name);
  });
  std::ranges::sort(*entries, natural_less, &store::Entry::name);
  const auto others = std::ranges::stable_partition(
      *entries, [&](const store::Entry& entry) { return is_wanted(entry.name, request.pattern); });
  if (!others.empty() && request.pattern.empty()) {
    log::warning("compact.other_names",
                 fmt::format("passed over {} not named *.ndjson or *.jsonl, such as {}; --pattern chooses other names.",
                             count_of(std::ssize(others), "file"), quote(others.front().name)));
  }
  entries->erase(others.begin(), others.end());
  return std::move(*entries);
}

}  // namespace filedge::compact
