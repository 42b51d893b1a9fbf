// Whether a page that names no next one is the last. The way on may be missing, or be looked for in the wrong place.
#pragma once

#include "source/fetch/page.h"

namespace filedge::fetch {

// For any paging but by number. `number` counts from 1, and `before` is null for the first. May send a few requests of
// its own. Throws Unavailable if there is more, or if a full page leaves that in doubt.
void confirm_last_page(const ApiSource& source, Api& api, const Page& page, int64_t number, const Page* before);

// Whether the answer shows that the listing goes on, when it has had `count` records so far.
bool shows_more(const Page& page, int64_t count);

// Whether the two have a record in common.
bool overlap(const Page& one, const Page& other);

}  // namespace filedge::fetch
