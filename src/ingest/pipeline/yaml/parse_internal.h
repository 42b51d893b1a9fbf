// The blocks of pipeline.yaml, one function each.
#pragma once

#include "base/config/node.h"
#include "format/format.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::pipeline {

// These take the file's root, because top-level keys bear on their blocks.
Reading parse_reading(const config::Node& root);
std::vector<Column> parse_columns(const config::Node& root, const format::Format* format);
// checks, expect, notify and archive.
void parse_feed(const config::Node& root, Pipeline& pipeline);

// Parts of a column's entry. Its type is set, and for the check its protection.
std::optional<Supplied> parse_supplied(const config::Node& entry, const format::Format* format, const Column& column);
std::optional<ValueCheck> parse_value_check(const config::Node& entry, const Column& column);
// What the entry of a column, or of a trailer's number, says besides `coding`.
Coding parse_coding(const config::Node& entry, Coding coding = {});

KeyReference parse_key(const config::Node& key);
// The position of the column whose dest is `name`, which `node` has written.
size_t find_dest(const config::Node& node, const std::string& name, const Reading& reading);

// For Pipeline::text.
std::string kept_text(const config::Node& root);

Trailer parse_trailer(const config::Node& block, const Reading& reading);
// These set the reading's keys.
void parse_cdc(const config::Node& block, Reading& reading);
void parse_overwriting(const config::Node& block, Pipeline& pipeline);

Connector parse_connector(const config::Node& block);
// Nothing unless it is enabled.
std::optional<Quarantine> parse_quarantine(const config::Node& block, const Pipeline& pipeline);

}  // namespace filedge::pipeline
