// Encrypts, hashes or masks the columns of a batch, before it leaves the thread that made it.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "format/buffer.h"
#include "format/rows/batch.h"
#include "format/rows/protection/ciphers.h"
#include "format/rows/read_plan.h"

namespace filedge::rows {

class Protector {
 public:
  // `plan` must outlive it.
  explicit Protector(const ReadPlan& plan);

  // Points each such column to new memory, which goes to `owner`. NULL stays NULL.
  void protect(Batch& batch, std::vector<format::Buffer>& owner);

 private:
  struct Task {
    size_t column = 0;
    std::optional<Cipher> cipher;  // with neither, the values are masked
    std::optional<Hmac> hmac;
    std::optional<Hmac> nonce_maker;
  };

  ColumnView protect(Task& task, const Batch& batch, std::vector<format::Buffer>& owner);
  void choose_nonces(const Batch& batch, Task& task);

  const ReadPlan& plan_;
  std::deque<Task> tasks_;
  std::string nonces_;
  std::string scratch_;
};

}  // namespace filedge::rows
