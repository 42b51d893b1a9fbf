// From YAML to the parts of a project. Faults go to the reader; a part without its name is to be dropped.
#pragma once

#include "streamt/project/parse/reader.h"
#include "streamt/project/project.h"

namespace filedge::project {

Exposure parse_exposure(Reader& reader, const Node& node);
Source parse_source(Reader& reader, const Node& node);
Model parse_model(Reader& reader, const Node& node, const TopicSettings& defaults);
DataTest parse_data_test(Reader& reader, const Node& node);
Rules parse_rules(Reader& reader, const Node& node);
TopicSettings parse_defaults(Reader& reader, const Node& node);
std::map<std::string, std::string> parse_flink_settings(Reader& reader, const Node& node);

// The chosen environment. `root_runtime`, which may be null, counts only when there is no environments/ folder.
Environment load_environment(Reader& reader, const LoadOptions& options, const Node* root_runtime);
Read as_deployment_state(Safety& safety);

// Shared by sources and models.
Read as_stream_name(std::string& target);
Read as_topic_name(std::string& target);
Read as_ownership(Reader& reader, Ownership& target);
Read as_classification(std::optional<Classification>& target);
Read as_column_type(std::optional<sql::Type>& target, Format format);
Read as_columns(Reader& reader, std::vector<Column>& target, Format format);
Read as_event_time(Reader& reader, std::optional<EventTime>& target);

std::optional<std::string> find_root_file(const std::string& folder);
// The YAML files directly inside a folder, in order of name. None if there is no such folder.
std::vector<std::string> yaml_files_in(const std::string& folder);
// Records the fault of a file that cannot be read, and gives nothing for it or for an empty one.
std::optional<Node> try_load_yaml(const std::string& path, Diagnostics& diagnostics);

}  // namespace filedge::project
