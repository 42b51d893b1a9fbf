// Whether a run that does not watch may take a local file that it has just hashed.
#pragma once

#include "dest/delivery/finished.h"
#include "format/manifest/manifest.h"
#include "store/hashed_file.h"

namespace filedge::ingest {

// By what the kernel says of the file.
delivery::Writer writer_of(const std::string& path, store::Writers writers);

// Throws FileChanged, with the reason, if it may still be being written. For a file that another machine may be
// writing, it first waits until the short time of doubt has passed since `listed_at`, in steady seconds.
void confirm_is_finished(const std::string& path, const store::Stamp& listed, double listed_at,
                         const store::Fingerprint& fingerprint, const manifest::Manifest* manifest);

}  // namespace filedge::ingest
