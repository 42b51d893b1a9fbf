#include "streamt/deploy/message_type.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "format/schema/protobuf/proto_schema.h"
#include "streamt/deploy/checks/sample.h"

namespace filedge::deploy {

std::string message_type_of(const project::Source& source, const schema::Schema& schema,
                            const std::vector<schema::Dependency>& dependencies, Services* services) {
  if (!source.schema->message.empty()) return source.schema->message;
  const schema::protobuf::ProtoSchema file(schema.text, dependencies);
  std::vector<std::string> types = file.outermost_messages();
  if (services && file.has_several_messages()) {
    const Sample sample =
        take_sample(
            *services,
            {.topic = source.topic, .subject = source.subject(), .format = project::Format::kProtobuf, .newest = true})
            .value_or(Sample());
    std::set<std::string> seen;
    for (const Row& row : sample.rows) seen.insert(row.type);
    if (!seen.empty()) types.assign(seen.begin(), seen.end());
  }
  if (types.size() == 1) return types[0];
  throw project::Refusal(
      project::code::kColumnsNeeded,
      fmt::format("the messages of {} may be of {}: {}. Choose one with 'message' in its schema block.",
                  quote(source.topic), count_of(std::ssize(types), "type"), join(types, ", ")),
      source.schema->location);
}

}  // namespace filedge::deploy
