// The types that Flink gives to operators and built-in functions. An unknown type is absent, and spreads.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "streamt/project/sql/type.h"

namespace filedge::project::sql {

using MaybeType = std::optional<Type>;

struct Argument {
  MaybeType type;
  std::optional<int> literal;  // when it is a small whole number, written out
};

MaybeType number_type(std::string_view digits);
// For + - * / and %.
MaybeType arithmetic_type(char operation, const MaybeType& left, const MaybeType& right);
// Of the branches of a CASE or a UNION.
MaybeType common_type(const MaybeType& left, const MaybeType& right);
// `name` is in capitals.
MaybeType function_type(std::string_view name, const std::vector<Argument>& arguments);

}  // namespace filedge::project::sql
