#include "streamt/project/parse/parse.h"

namespace filedge::project {

// Its many other keys only inform people.
Exposure parse_exposure(Reader& reader, const Node& node) {
  Exposure exposure{.name = node.at("name").as_name(), .location = node.location};
  const auto read = [&](const char* key, const Read& action) {
    if (const Node* value = node.find(key)) reader.read(*value, action);
  };
  read("type", as_text(exposure.type));
  read("owner", as_text(exposure.owner));
  read("description", as_text(exposure.description));
  read("consumer_group", as_text(exposure.consumer_group));
  read("columns", as_columns(reader, exposure.columns, Format::kJson));
  const auto add = [&](const Node& name) { exposure.reads.push_back(name.as_name()); };
  for (const char* key : {"consumes", "depends_on"})
    read(key, reader.each(reader.block({{"ref", add}, {"source", add}})));
  return exposure;
}

}  // namespace filedge::project
