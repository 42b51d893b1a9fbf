#pragma once

namespace filedge {

// Makes malloc keep memory for the next block of rows. Call it before starting threads; again does no harm.
void tune_allocator_for_rows();

}  // namespace filedge
