// The blocks of pipeline.yaml, one function each.
#pragma once

#include "base/config/node.h"
#include "format/format.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::pipeline {

// These take the file's root, because top-level keys bear on their blocks.
Reading parse_reading(const config::Node& root);
std::vector<Column> parse_columns(const config::Node& root, const format::Format* format);

// For Pipeline::text.
std::string kept_text(const config::Node& root);

Cdc parse_cdc(const config::Node& block, const std::vector<Column>& columns);
Connector parse_connector(const config::Node& block);
// Nothing unless it is enabled.
std::optional<Quarantine> parse_quarantine(const config::Node& block, WriteMode write_mode);

}  // namespace filedge::pipeline
