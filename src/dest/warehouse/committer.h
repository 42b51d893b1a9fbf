// Getting a Write's rows and its ledger entries in together, as well as a warehouse allows.
#pragma once

#include "dest/warehouse/ledger.h"
#include "dest/warehouse/row_statements.h"

namespace filedge::dest::warehouse {

struct Workspace {
  const Target& target;
  LedgerTable& ledger;

  Texts row_statements_for(const Head& head, const Write& write) const {
    return row_statements(target, ledger.name(), head, write);
  }
  // The statement that records the Write and makes `next` the head.
  std::string recording(const std::string& seen, const Head& next, const Write& write) const {
    return ledger.replacing(seen, next, write.files, write.facts,
                            write.is_erasure() || write.files[0].entry.state == State::kUndone ? 0 : write.time,
                            write.time);
  }
};

class Committer {
 public:
  virtual ~Committer() = default;

  // Whether readers see the rows and the entries arrive at one moment.
  virtual bool is_atomic() const = 0;

  // `seen` has no intent. True: the Write is in, and its Stage is dealt with. False: another worker got in the way,
  // and only the ledger can tell whether the Write is in. Throws sql::Rejected, and then it is not.
  virtual bool commit(const Workspace& workspace, const Head& seen, const Write& write) = 0;

  // Works towards a head without this one's intent. Read the head again afterwards.
  virtual void settle(const Workspace& /*workspace*/, const Head& /*head*/) {}
};

}  // namespace filedge::dest::warehouse
