#pragma once

#include <memory>
#include <optional>

#include "format/container/members.h"

namespace filedge::infer {

// The File itself, or, if it is a zip archive, its first member of this format, which stands for the others.
class FirstMember {
 public:
  FirstMember(const store::Input& file, const format::Format* format)
      : file_(file),
        members_(format::Members::of(file, format)),
        member_(members_ && !members_->names().empty() ? members_->open(0) : nullptr) {}

  const store::Input& input() const { return member_ ? *member_ : file_; }

 private:
  const store::Input& file_;
  std::unique_ptr<format::Members> members_;
  std::unique_ptr<store::Input> member_;
};

}  // namespace filedge::infer
