// Finds out, by reading it, what the decision about a delivery needs to know of a File.
#pragma once

#include "dest/delivery/decision.h"
#include "format/manifest/manifest.h"
#include "ingest/load/delivered_file.h"

namespace filedge::ingest {

// What is the same for all of a pipeline's Files.
delivery::Origin origin_of(const pipeline::Pipeline& pipeline);

// Sets the text, the members and, by the path that it has, the partition. Throws DataError for a damaged File, and
// FileChanged.
void describe_contents(delivery::Delivery& file, DeliveredFile& delivered, const pipeline::Pipeline& pipeline);

// Sets what its manifest says. Throws DataError for a compacted File that this pipeline must not take.
void describe_by_manifest(delivery::Delivery& file, const manifest::Manifest& manifest,
                          const pipeline::Pipeline& pipeline);

// Of a question that is not about the table's rows.
bool answer_by_reading(const delivery::Question& question, DeliveredFile& delivered);

}  // namespace filedge::ingest
