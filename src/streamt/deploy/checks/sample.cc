#include "streamt/deploy/checks/sample.h"

#include <algorithm>

#include "format/schema/decoder.h"
#include "streamt/deploy/services.h"
#include "streamt/project/source_schema.h"

namespace filedge::deploy {
namespace {

using kafka::SampledMessage;
using kafka::Sampler;

constexpr size_t kIdBytes = 4;
constexpr size_t kGuidBytes = 16;

// One from each partition in turn, starting at the chosen end.
std::vector<const SampledMessage*> choose(const Sampler::Messages& partitions, const SampleRequest& request) {
  std::vector<const SampledMessage*> chosen;
  for (int64_t round = 0; round < request.size && std::ssize(chosen) < request.size; ++round) {
    for (const auto& [partition, messages] : partitions) {
      if (round >= std::ssize(messages) || std::ssize(chosen) == request.size) continue;
      const SampledMessage& message = messages[request.newest ? messages.size() - 1 - round : round];
      if (message.value) chosen.push_back(&message);
    }
  }
  std::ranges::sort(chosen, {},
                    [](const SampledMessage* message) { return std::pair(message->partition, message->offset); });
  return chosen;
}

// The id or GUID after the first byte of a header or a prefix; empty if `framed` is neither.
std::string_view schema_key_in(std::string_view framed) {
  if (framed.empty() || (framed[0] != 0 && framed[0] != 1)) return {};
  return framed.substr(1, framed[0] == 0 ? kIdBytes : kGuidBytes);
}

Row decode(schema::Decoder& decoder, const SampledMessage& message, const SampleRequest& request) {
  Row row{{message.partition, message.offset}, message.timestamp_ms.value_or(0)};
  schema::Payload payload{*message.value, message.schema_id_header};
  const std::string_view key = schema_key_in(payload.schema_id_header.value_or(payload.value));
  if (request.format != project::Format::kJson) {
    row.schema_key = key;
  } else if (request.may_be_framed && !key.empty() && !payload.schema_id_header) {
    payload.value.remove_prefix(1 + key.size());
  }
  std::string text;
  row.type = decoder.decode(payload, text).type;
  row.key = message.key;
  row.value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!row.value.is_object()) throw schema::BadMessage("it holds a number or a string that is out of range");
  return row;
}

}  // namespace

std::optional<Sample> take_sample(Services& services, const SampleRequest& request) {
  const auto partitions = services.sampler().read(
      request.topic, request.newest ? Sampler::End::kNewest : Sampler::End::kOldest, request.size);
  if (!partitions) return std::nullopt;
  const std::unique_ptr<schema::Decoder> decoder =
      request.format == project::Format::kJson
          ? schema::json_decoder()
          : registry_decoder(project::registry_format(request.format), services.registry(),
                             {.subject = request.subject,
                              .type = request.message,
                              .reader_id = request.reader_id,
                              .applies_connect_types = false});
  Sample sample;
  for (const SampledMessage* message : choose(*partitions, request)) {
    try {
      sample.rows.push_back(decode(*decoder, *message, request));
    } catch (const schema::BadMessage& fault) {
      sample.undecodable.push_back({"format", "", Place{message->partition, message->offset},
                                    "the message is not " + name_of(request.format) + ": " + fault.what()});
    }
  }
  return sample;
}

}  // namespace filedge::deploy
