// What goes with taking a File's rows out of the table in favour of another File's.
#pragma once

#include "dest/delivery/ledger.h"
#include "ingest/audit/intake.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::ingest {

// Where the File's bad rows are or would be, also if the quarantine has since been moved or turned off.
std::optional<std::string> sidecar_of(const pipeline::Pipeline& pipeline, const audit::Record& record);

// Throws DataError if rows of its quarantine were redropped: the File that replaces it would bring them again.
void check_was_not_redropped(const pipeline::Pipeline& pipeline, audit::Intake& intake,
                             const delivery::KnownFile& earlier);

// So that its rows cannot come back beside those of a corrected File.
void retire_sidecar(const pipeline::Pipeline& pipeline, const audit::Record& record);

// After the commit. Safe to repeat.
void record_replacement(const pipeline::Pipeline& pipeline, audit::Intake& intake, const delivery::KnownFile& earlier,
                        const std::string& why);

}  // namespace filedge::ingest
