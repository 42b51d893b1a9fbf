// From the API's pages to the lines of one File.
#pragma once

#include "source/fetch/api.h"
#include "source/fetch/fetch.h"
#include "source/fetch/frontier.h"
#include "source/landing/staged_file.h"

namespace filedge::fetch {

struct Collected {
  int64_t record_count = 0;
  Position position;
};

// Writes each record that is new since `start` once, as the API spelled it but for white space.
Collected collect(const ApiSource& source, Api& api, const Position& start, landing::FileWriter& out,
                  const OnProgress& on_progress);

}  // namespace filedge::fetch
