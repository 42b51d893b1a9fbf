// What was found to hold of a File as it loaded. It is committed with the File's rows.
#pragma once

#include <optional>
#include <string>

namespace filedge::audit {

// What does not apply is empty.
struct Checked {
  std::string signer;
  std::string totals;  // of its trailer, such as "count 3, amount 12.50"
  std::string checks;  // "passed" or "waived"

  // As it is stored; nothing if all are empty.
  std::optional<std::string> to_text() const;
  static Checked parse(const std::string& text);
  // Such as "; signed by KEY; checks passed".
  std::string describe() const;
};

}  // namespace filedge::audit
