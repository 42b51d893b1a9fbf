// Reads YAML blocks by a table of their keys. A fault in one key is recorded, and reading goes on.
#pragma once

#include <functional>
#include <initializer_list>
#include <limits>
#include <span>

#include "base/config/node.h"
#include "streamt/project/diagnostics.h"

namespace filedge::project {

using config::Node;
using Read = std::function<void(const Node&)>;

struct Key {
  enum Presence { kOptional, kRequired };

  std::string_view name;
  Read read;
  Presence presence = kOptional;
};

class Reader {
 public:
  explicit Reader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  // Reads the keys in the order of the table. Any other key is an error.
  void read(const Node& block, std::initializer_list<Key> keys);
  void read(const Node& node, const Read& action);
  Read block(std::initializer_list<Key> keys);
  Read each(Read read_item);
  // For a key that streamt knows and we do not act on. `reason` is a clause.
  Read not_acted_on(std::string_view reason);

  Diagnostics& diagnostics() { return diagnostics_; }

 private:
  void read_keys(const Node& block, std::span<const Key> keys);

  Diagnostics& diagnostics_;
};

Read as_text(std::string& target);
Read as_name(std::string& target);
Read as_names(std::vector<std::string>& target);
Read as_flag(bool& target);
// For a key that only informs the people who read the file.
Read as_remark();

template <typename Target>
Read as_integer(Target& target, int64_t lowest, int64_t highest = std::numeric_limits<int32_t>::max()) {
  return [&target, lowest, highest](const Node& node) { target = node.as_integer(lowest, highest); };
}

}  // namespace filedge::project
