// Goes through an Input once, while another thread reads the pieces to come.
#pragma once

#include <functional>
#include <string_view>

#include "store/input.h"

namespace filedge::store {

using PieceHandler = std::function<void(std::string_view)>;

// Each piece goes to `on_read`, perhaps on the other thread, and then to `use`, on this one; both get them in order.
// All but the last are multiples of kReadAlignment. Throws what the Input or either handler throws.
void read_ahead(const Input& input, const PieceHandler& on_read, const PieceHandler& use);

}  // namespace filedge::store
