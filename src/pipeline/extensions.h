#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/pipeline.h"

namespace filedge::pipeline {

// With their dots. None for fixed width, whose Files may have any name.
std::vector<std::string> extensions_of(Format format);

// The format that a file's name suggests, in any letter case. It may go on with .zip, or for text with .gz or .zst.
std::optional<Format> format_by_extension(std::string_view name);

// A workbook, but not an .xlsx.
bool names_another_workbook(std::string_view name);

}  // namespace filedge::pipeline
