#include "ingest/load/merged_inputs.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "format/manifest/inputs.h"
#include "format/ndjson/each_line.h"
#include "format/text/lines.h"

namespace filedge::ingest {

void check_each_input(const store::Input& batch, const manifest::Manifest& manifest, const pipeline::Reading& reading,
                      const rows::ReadOptions& options) {
  std::vector<manifest::MergedInput> inputs = manifest::merged_inputs(manifest.payload);
  std::erase_if(inputs, [](const manifest::MergedInput& input) { return input.record_count <= 0; });
  pipeline::Reading lines = reading;
  lines.encoding.reset();
  lines.trailer.reset();
  lines.pgp.reset();
  rows::Memory memory = *options.memory;
  auto input = inputs.begin();
  std::string text;
  int64_t line_number = 0;
  int64_t first_line = 0;
  int64_t count = 0;
  format::for_each_line(batch, [&](std::string_view line) {
    ++line_number;
    if (input == inputs.end() || format::is_blank_line(line)) return;
    if (count++ == 0) first_line = line_number;
    text.append(line).push_back('\n');
    if (count < input->record_count) return;
    try {
      for (auto& [name, value] : rows::learn_from(*store::memory_input(input->name, std::exchange(text, {})), lines,
                                                  memory, options.relative_path))
        memory[name] = value;
    } catch (const DataError& error) {
      DataFault fault = error.fault();
      fault.problem = fmt::format("in {}, which was compacted into lines {} to {}: {}", quote(input->name), first_line,
                                  line_number, fault.problem);
      fault.remedy += ". To do without that File, take those lines out of this one, and delete its manifest";
      fault.row = fault.line = 0;
      throw DataError(std::move(fault));
    }
    count = 0;
    ++input;
  });
}

}  // namespace filedge::ingest
