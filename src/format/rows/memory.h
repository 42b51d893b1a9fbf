// What a pipeline's earlier Files have settled, so that a later one cannot contradict them unnoticed.
#pragma once

#include <map>
#include <string>

#include "ingest/pipeline/column.h"

namespace filedge::rows {

// Facts by name. They are stored, so names and values are UTF-8 without NUL, and keep their meaning in later
// releases. None holds a value from a File. A File only adds facts, but for a convention that its pipeline declares.
using Memory = std::map<std::string, std::string>;

// The name of the fact that has the column's decimal mark, or its order of day and month.
std::string way_fact(const pipeline::Column& column);

// Forgets that fact. Until a File settles it again, a value that could be read in both ways is refused.
void put_in_doubt(const pipeline::Column& column, Memory& memory);
bool is_in_doubt(const pipeline::Column& column, const Memory& memory);

// The name of a fact once the column that it is about has another dest. Others' names stay.
std::string renamed_fact(const std::string& fact, const std::string& old_dest, const std::string& new_dest);

// Only the decimal marks and the orders of day and month: what decides values, and refuses no File for its columns.
Memory ways_in(Memory memory);

}  // namespace filedge::rows
