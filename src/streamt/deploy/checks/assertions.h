// The assertions of declared tests.
#pragma once

#include <vector>

#include "streamt/deploy/checks/sample.h"

namespace filedge::deploy {

// A missing field counts as null, and only `not_null` objects to null.
std::vector<Violation> evaluate(const project::Assertion& assertion, const project::Stream& stream,
                                const std::vector<Row>& rows);

// What can be told from the stream's columns alone.
std::vector<Violation> evaluate_on_columns(const project::Assertion& assertion, const project::Stream& stream);

// Whether a JSON value that is not null can be read as the type, with nothing lost.
bool fits(const Json& value, const project::sql::Type& type);

// "'lost'" or "12", but just "the value" where that must not be shown.
std::string mention(const Json& value, const project::Stream& stream, const std::string& column);

}  // namespace filedge::deploy
