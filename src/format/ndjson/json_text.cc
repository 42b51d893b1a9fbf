#include "format/ndjson/json_text.h"

namespace filedge::format {

void append_compact_json(std::string_view json, std::string& out) {
  bool in_string = false;
  for (size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (c == '"') in_string = !in_string;
    if (in_string || static_cast<unsigned char>(c) > ' ') out += c;
    if (c == '\\') out += json[++i];
  }
}

}  // namespace filedge::format
