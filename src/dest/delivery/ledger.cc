#include "dest/delivery/ledger.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace filedge::delivery {
namespace {

constexpr const char* kStateWords[] = {"loaded", "superseded", "undone", "replaced", "duplicate"};

}  // namespace

const char* to_string(State state) { return kStateWords[static_cast<size_t>(state)]; }

State parse_state(std::string_view word) {
  for (size_t i = 0; i < std::size(kStateWords); ++i) {
    if (word == kStateWords[i]) return static_cast<State>(i);
  }
  throw ConfigError("the ledger has an entry in the unknown state " + quote(word) + ". Restore the ledger.");
}

std::string KnownFile::describe() const {
  const std::string& name = origin.path.empty() ? origin.filename : origin.path;
  return fmt::format("{} ({})", name.empty() ? "an earlier File" : quote(name), hash.substr(0, 12));
}

}  // namespace filedge::delivery
