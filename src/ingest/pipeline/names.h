// Names that every Destination takes, made from whatever a File calls its columns.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace filedge::pipeline {

// Lower case, with underscores between words and no accents: "Größe (m²)" gives grosse_m2. Letters of other
// scripts stay. It never starts with a digit or an underscore, and may be empty.
std::string usable_name(std::string_view name);

class DestNames {
 public:
  // The usable name, with a number if it is taken.
  std::string add(std::string_view source);

 private:
  std::set<std::string> taken_;
};

}  // namespace filedge::pipeline
