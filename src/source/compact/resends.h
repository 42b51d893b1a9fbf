// Files with new bytes that hold lines which were compacted or loaded before.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "source/compact/input_file.h"
#include "source/compact/journal.h"
#include "source/compact/loaded.h"

namespace filedge::compact {

class Resends {
 public:
  // All must outlive it.
  Resends(const Request& request, Journal& journal, Loaded& loaded)
      : request_(request), journal_(journal), loaded_(loaded) {}

  // For a File that was checked: how many of its first records it had before it grew. Throws DataError if it repeats
  // lines in another way, or if that cannot be told.
  int64_t old_record_count(const InputFile& file);

 private:
  void refuse_common_lines(const InputFile& file, const std::vector<Taking>& history);
  const std::optional<LineHashes>& lines_of(size_t batch);
  void refuse(const std::string& problem) const;

  const Request& request_;
  Journal& journal_;
  Loaded& loaded_;
  std::map<size_t, std::optional<LineHashes>> lines_;  // by landed batch
};

}  // namespace filedge::compact
