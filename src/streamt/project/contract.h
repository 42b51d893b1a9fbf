// A source as the programs that land it see it. Reading one needs no server, and none of the schema libraries.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/config/node.h"
#include "streamt/project/runtime.h"
#include "streamt/project/source.h"

namespace filedge::project {

// The `contract:` block of a pipeline.yaml or a Sources Config.
struct ContractReference {
  std::string folder;  // of the project; empty for the current one
  std::string source;
  std::optional<std::string> environment;
  Location location;
};

struct Contract {
  std::string project_name;
  Source source;  // with the columns that the YAML lists, and those that their classifications spread to
};

// These three throw ConfigError.
// `project` is a path from the folder of the file that holds the block.
ContractReference parse_contract_reference(const config::Node& block);
// Faults in the project's other declarations, and in its runtime, do not count.
Contract load_contract(const ContractReference& reference);
// Only Kafka and the registry. Without `needs_variables`, a block that uses an unset variable is left out.
Runtime load_contract_runtime(const ContractReference& reference, bool needs_variables);

// Whether its messages are in the wire format of a schema registry.
bool is_framed(const Source& source);

// A sensitive or highly sensitive column that a path into a landed line would reveal.
struct Disclosure {
  enum class Way {
    kSame,    // the path is the column, or lies inside it
    kInside,  // the column lies inside the path
    kKey,     // the path holds the message's key, which is the column
    kMaybe,   // the path holds bytes that the contract does not describe
  };

  const Column* column;
  Way way;
};

// The most restricted of them.
std::optional<Disclosure> disclosure_of(const Source& source, std::string_view path);

}  // namespace filedge::project
