#include "source/kafka/contract.h"

#include <fmt/format.h>

#include "base/file.h"
#include "base/text.h"
#include "source/kafka/project_connection.h"
#include "streamt/project/clients.h"
#include "streamt/project/contract.h"

namespace filedge::kafka {
namespace {

using config::Node;

std::string format_of(const Node& entry, const project::Source& declared) {
  const Node* given = entry.find("format");
  if (declared.format() != project::Format::kJson) {
    if (given != nullptr) given->fail("'format' comes from the contract. Remove it here.");
    return name_of(declared.format());
  }
  // A contract does not always tell whether its JSON starts with a schema's id.
  if (given == nullptr) return project::is_framed(declared) ? "json_schema" : "json";
  given->as_one_of({"json", "json_schema"});
  return given->text;
}

// Run from another folder, it would commit the group's offsets for Files that land where no pipeline looks.
void check_current_folder(const Node& watched, const std::string& project_folder) {
  if (watched.text.starts_with('/') || path_exists(watched.text) || project_folder.empty()) return;
  if (!path_exists(join_path(project_folder, watched.text))) return;
  watched.fail(fmt::format("{} is not in the current folder, but in the project's. Run this in {}.",
                           quote(watched.text), quote(canonical_path(project_folder))));
}

}  // namespace

Location take_from_contract(const Node& entry, queue::Secrets secrets, queue::QueueSource& source,
                            Connection& connection) {
  for (const char* key : {"brokers", "topic", "topics", "topic_pattern", "schema_registry", "security_protocol",
                          "sasl_mechanism", "ssl_ca_location", "ssl_certificate_location", "ssl_key_location"}) {
    if (const Node* node = entry.find(key)) node->fail(quote(key) + " comes from the contract. Remove it here.");
  }
  const Node& block = entry.at("contract");
  const project::ContractReference reference = project::parse_contract_reference(block);
  const project::Contract contract = project::load_contract(reference);
  check_current_folder(entry.at("watched_directory"), reference.folder);
  const project::Source& declared = contract.source;
  const bool will_connect = secrets == queue::Secrets::kResolve;
  const project::Runtime runtime = project::load_contract_runtime(reference, will_connect);

  source.topic = declared.topic;
  source.encoding.format = format_of(entry, declared);
  source.contract =
      queue::ContractLabel{.project = contract.project_name, .source = declared.name, .owner = declared.owner};
  if (declared.schema) {
    source.contract->subject = declared.subject();
    source.contract->schema_version = declared.schema->version;
    source.encoding.message = declared.schema->message;
  }

  if (runtime.kafka) {
    connection = connection_to(*runtime.kafka);
  } else if (will_connect) {
    block.fail("the project does not name its brokers. Set runtime.kafka.bootstrap_servers there.");
  }
  queue::parse_line_options(entry, /*has_registry=*/true, source);
  const std::string& framed =
      queue::registry_format(source.encoding.format) ? source.encoding.format : source.encoding.key_format;
  if (!queue::registry_format(framed)) return declared.location;
  if (runtime.registry) {
    source.registry = project::registry_settings(*runtime.registry);
  } else if (will_connect) {
    block.fail("the format " + framed + " needs runtime.schema_registry.url in the project.");
  }
  return declared.location;
}

}  // namespace filedge::kafka
