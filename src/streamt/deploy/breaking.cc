#include "streamt/deploy/breaking.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "streamt/deploy/message_type.h"
#include "streamt/deploy/registered_schemas.h"
#include "streamt/project/nested_columns.h"
#include "streamt/project/source_schema.h"

namespace filedge::deploy {
namespace {

using project::Column;
using project::Source;
using project::Stream;
namespace code = project::code;

constexpr int kVersion = 1;

// Each path's type: empty where it is not declared, and without the parts of one that has any.
using Shape = std::map<std::string, std::string>;

Shape shape_of(const std::vector<Column>& columns) {
  Shape shape;
  for (const auto& [path, type] : project::types_by_path(columns)) {
    const std::string sql = type.to_sql();
    shape[path] = sql.substr(0, sql.find('<'));
  }
  for (const Column& column : columns) shape.try_emplace(column.name);
  return shape;
}

// Nothing can be said of what lies in a column whose parts are not declared.
bool may_have(const Shape& shape, const std::string& path) {
  return shape.contains(path) || std::ranges::any_of(shape, [&](const auto& each) {
           const auto is_part = [&](const auto& other) {
             return project::lies_inside(other.first, each.first) && !other.second.empty();
           };
           return project::lies_inside(each.first, path) ||
                  (project::lies_inside(path, each.first) && std::ranges::none_of(shape, is_part));
         });
}

// Which STRING may stand for.
bool is_nested(const std::string& type) { return type == "ROW" || type == "ARRAY" || type == "MAP"; }

bool overlap(const std::string& one, const std::string& other) {
  return one == other || project::lies_inside(one, other) || project::lies_inside(other, one);
}

std::string path_of_record(const State& state) {
  return state.path().substr(0, state.path().rfind('.')) + ".columns.json";
}

Json read_record(const State& state) {
  const auto file = File::open_if_exists(path_of_record(state));
  if (!file) return Json::object();
  const Json record = Json::parse(file->read_up_to(64 << 20), nullptr, /*allow_exceptions=*/false);
  if (!record.contains("streams") || !record.contains("version"))
    throw project::Refusal(code::kStateInvalid, "this file is damaged. Restore it, or remove it.",
                           {path_of_record(state)});
  refuse_later_format("this file", record["version"], kVersion, {path_of_record(state)});
  return record["streams"];
}

// Whether a pipeline's column of this type takes values of that one.
bool can_land(const project::LandedColumn& column, const std::string& sql) {
  const std::string& landed = column.type;
  if (sql.empty() || sql == "STRING" || landed == "string" || landed == "json" || column.is_coded) return true;
  const bool is_integer = sql.ends_with("INT");
  if (landed == "integer" || landed == "date") return is_integer || (landed == "date" && sql == "DATE");
  if (landed == "float" || landed.starts_with("decimal"))
    return is_integer || starts_with_any(sql, {"DECIMAL", "FLOAT", "DOUBLE", "ROW"});
  return landed == "boolean" ? sql == "BOOLEAN" : is_integer || starts_with_any(sql, {"TIMESTAMP", "DATE"});
}

class Finder {
 public:
  Finder(const Deployment& deployment, const std::vector<project::LandedTable>& tables, bool asks_registry,
         project::Diagnostics& diagnostics)
      : project_(deployment.project),
        services_(deployment.services),
        tables_(tables),
        asks_registry_(asks_registry && services_.has_registry()),
        diagnostics_(diagnostics),
        record_(read_record(deployment.state)) {}

  void run() {
    for (const Source& source : project_.sources) check_source(source);
    for (const project::Model& model : project_.models) check_stream(model, shape_of(model.columns));
    for (const project::Exposure& exposure : project_.exposures) check_exposure(exposure);
  }

 private:
  std::vector<Column> fields_of(const Source& source, const RegisteredSchema& registered) {
    const schema::Schema& schema = registered.version.schema;
    if (schema.format != schema::Format::kProtobuf) return registered.fields;
    return project::decoded_columns_of(schema, registered.dependencies,
                                       message_type_of(source, schema, registered.dependencies, &services_));
  }

  void check_source(Source source) {
    const bool is_in_registry =
        source.is_reference() || (source.ownership != project::Ownership::kExternal && project::own_schema(source));
    if (!is_in_registry || !asks_registry_ || !services_.registry().version_of(source.subject()))
      return check_stream(source, source.is_reference() ? Shape() : shape_of(source.columns));
    Source newest = source;
    newest.schema = {.subject = source.subject(), .message = source.schema ? source.schema->message : ""};
    const RegisteredSchema latest = fetch_schema(services_.registry(), newest);
    const std::vector<Column> fields = fields_of(newest, latest);
    const std::string version = fmt::format("version {} of {}", latest.version.version, quote(source.subject()));
    if (!source.is_reference()) {
      const schema::Schema own = *project::own_schema(source);
      if (own.format != schema::Format::kProtobuf)
        compare(source, shape_of(fields), shape_of(project::columns_of(own)), "since " + version);
      return check_stream(source, shape_of(source.columns));
    }
    std::vector<Column> before =
        source.schema->version ? fields_of(source, fetch_schema(services_.registry(), source)) : std::vector<Column>();
    for (const Column& column : source.columns) {
      const auto field = std::ranges::find(fields, column.name, &Column::name);
      if (column.proctime || std::ranges::count(before, column.name, &Column::name) > 0) continue;
      const bool differs = field != fields.end() && column.type && source.format() == project::Format::kAvro &&
                           !project::can_read_avro_as(*column.type, *field->type);
      before.push_back({.name = column.name, .type = differs ? column.type : std::nullopt});
    }
    for (const Column& field : fields) aliased_.insert(field.aliases.begin(), field.aliases.end());
    compare(source, shape_of(before), shape_of(fields), "in " + version);
    aliased_.clear();
    project::complete_columns(source, source.schema->version ? before : fields);
    check_stream(source, shape_of(source.columns));
  }

  void check_stream(const Stream& stream, const Shape& shape) {
    shapes_[stream.name] = shape;
    if (shape.empty()) return;
    if (record_.contains(stream.name))
      compare(stream, record_[stream.name].get<Shape>(), shape, "since the last apply");
    for (const project::LandedTable& table : tables_) {
      for (const project::LandedColumn& column :
           table.source == stream.name ? table.columns : std::vector<project::LandedColumn>())
        check_column(stream, shape, table, column);
    }
  }

  void check_column(const Stream& stream, const Shape& shape, const project::LandedTable& table,
                    const project::LandedColumn& column) {
    if (column.paths.empty()) return;
    // A contract may name the fields of a change's row by themselves.
    const auto is_there = [&](const std::string& path) {
      return may_have(shape, path) || (path.starts_with("after.") && !may_have(shape, "after"));
    };
    const auto found = std::ranges::find_if(column.paths, is_there);
    const std::string reader = "the pipeline " + quote(table.pipeline);
    if (found == column.paths.end()) return report(stream, column.path, "is gone", {reader});
    if (shape.contains(*found) && !can_land(column, shape.at(*found)))
      report(stream, *found, fmt::format("is {}, not {}", shape.at(*found), column.type), {reader});
  }

  void check_exposure(const project::Exposure& exposure) {
    const std::string reader = "the exposure " + quote(exposure.name);
    for (const std::string& name : exposure.reads) {
      if (!project_.find_stream(name))
        return diagnostics_.error(code::kBreakingChange, exposure.location,
                                  fmt::format("{} reads {}, which is gone.", reader, quote(name)));
    }
    for (const auto& column : exposure.reads.empty() ? Shape() : shape_of(exposure.columns)) {
      const std::string& path = column.first;
      const std::string& type = column.second;
      const auto has_it = [&](const std::string& name) {
        return shapes_[name].empty() || may_have(shapes_[name], path);
      };
      const auto holder = std::ranges::find_if(exposure.reads, has_it);
      const Stream& stream = *project_.find_stream(holder == exposure.reads.end() ? exposure.reads[0] : *holder);
      const std::string now = shapes_[stream.name].contains(path) ? shapes_[stream.name][path] : "";
      if (holder == exposure.reads.end()) {
        report(stream, path, "is gone", {reader});
      } else if (!type.empty() && !now.empty() && type.substr(0, type.find('(')) != now.substr(0, now.find('('))) {
        report(stream, path, fmt::format("is {}, not {}", now, type), {reader});
      }
    }
  }

  void compare(const Stream& stream, const Shape& before, const Shape& now, const std::string& when) {
    for (const auto& [path, type] : before) {
      const std::string later = now.contains(path) ? now.at(path) : "";
      if (!may_have(now, path)) {
        report(stream, path, "is dropped " + when, readers_of(stream, path));
      } else if (!type.empty() && !later.empty() && type != later && !(type == "STRING" && is_nested(later))) {
        report(stream, path, fmt::format("changes from {} to {} {}", type, later, when), readers_of(stream, path));
      }
    }
  }

  std::vector<std::string> readers_of(const Stream& stream, const std::string& path) const {
    const auto touches = [&](const std::string& other) { return overlap(other, path); };
    std::vector<std::string> readers;
    for (const project::Model& model : project_.models) {
      const auto is_it = [&](const project::sql::Origin& read) {
        return read.stream == stream.name && touches(read.column);
      };
      if (model.query ? std::ranges::any_of(model.query->reads, is_it)
                      : std::ranges::count(model.inputs, stream.name, &project::Input::name) > 0)
        readers.push_back("the model " + quote(model.name));
    }
    for (const project::Exposure& exposure : project_.exposures) {
      if (std::ranges::count(exposure.reads, stream.name) > 0 &&
          (exposure.columns.empty() || std::ranges::any_of(exposure.columns, touches, &Column::name)))
        readers.push_back("the exposure " + quote(exposure.name));
    }
    for (const project::LandedTable& table : tables_) {
      const auto reads_it = [&](const project::LandedColumn& column) {
        return std::ranges::any_of(column.paths, touches);
      };
      // The materializer follows an alias, and Flink does not.
      if (table.source == stream.name && !aliased_.contains(path) && std::ranges::any_of(table.columns, reads_it))
        readers.push_back("the pipeline " + quote(table.pipeline));
    }
    return readers;
  }

  void report(const Stream& stream, const std::string& path, const std::string& what,
              std::vector<std::string> readers) {
    std::erase_if(readers,
                  [&](const std::string& reader) { return !reported_.emplace(stream.name, path, reader).second; });
    if (readers.empty()) return;
    diagnostics_.error(
        code::kBreakingChange, stream.location,
        fmt::format("the column {} of {} {}, and is read by {}. Keep it as it was, or change that first.", quote(path),
                    quote(stream.name), what, join(readers, " and ")));
  }

  const project::Project& project_;
  Services& services_;
  const std::vector<project::LandedTable>& tables_;
  bool asks_registry_;
  project::Diagnostics& diagnostics_;
  Json record_;
  std::map<std::string, Shape> shapes_;
  std::set<std::string> aliased_;
  std::set<std::tuple<std::string, std::string, std::string>> reported_;
};

}  // namespace

void record_columns(const Deployment& deployment, const Plan& plan) {
  const Json before = read_record(deployment.state);
  Json streams = plan.options.target.empty() && plan.options.tag.empty() ? Json::object() : before;
  const auto add = [&](const Stream& stream) {
    if (plan.streams.contains(stream.name)) streams[stream.name] = shape_of(stream.columns);
  };
  std::ranges::for_each(deployment.project.sources, add);
  std::ranges::for_each(deployment.project.models, add);
  if (streams != before)
    replace_file(path_of_record(deployment.state), dump_json({{"version", kVersion}, {"streams", streams}}, 2) + "\n");
}

void find_breaking_changes(const Deployment& deployment, const std::vector<project::LandedTable>& tables,
                           bool asks_registry, project::Diagnostics& diagnostics) {
  Finder(deployment, tables, asks_registry, diagnostics).run();
}

}  // namespace filedge::deploy
