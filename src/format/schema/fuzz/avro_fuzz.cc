// A schema, a line feed, then a message. Whatever is accepted must come out as valid, compact JSON.
#include <cstdlib>

#include "format/schema/avro/avro_schema.h"
#include "format/schema/decoder.h"

namespace filedge::schema {
namespace {

// A few bytes can ask for 60 MiB of JSON, which is too slow to fuzz. A unit test covers that limit.
constexpr size_t kLargestFuzzedJson = 16 << 10;

void check(std::string_view schema_text, std::string_view message) {
  std::string json = "{\"value\":";
  try {
    avro::decode(avro::parse_schema(schema_text), message, json, kLargestFuzzedJson);
  } catch (const BadSchema&) {
    return;
  } catch (const BadMessage&) {
    return;
  }
  json += '}';
  static const auto independent = json_decoder();
  std::string again;
  independent->decode({json}, again);
  if (again != json) std::abort();
}

}  // namespace
}  // namespace filedge::schema

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (const size_t end = input.find('\n'); end != std::string_view::npos) {
    filedge::schema::check(input.substr(0, end), input.substr(end + 1));
  }
  return 0;
}
