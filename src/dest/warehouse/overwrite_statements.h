// The upsert and replace of protocol/overwrite.h without a transaction. The table changes in one statement, so no
// reader sees it half done, and each statement can be repeated.
#pragma once

#include "dest/protocol/overwrite.h"
#include "dest/warehouse/row_statements.h"

namespace filedge::dest::warehouse {

// `ledger` is the ledger's name as SQL. `target` must outlive the result.
Overwrite overwrite_for(const Target& target, const std::string& ledger, const Head& head, const Write& write);

// First the table's, then the marks'.
Texts overwrite_statements(const Target& target, const std::string& ledger, const Head& head, const Write& write);

// After an erasure. None unless it `erases_whole_keys`.
Texts forgetting_erased_keys(const Target& target, const Head& head, const Write& write);

}  // namespace filedge::dest::warehouse
