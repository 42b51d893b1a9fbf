// A model's `flink` block, as Flink's own configuration.
#include "streamt/project/parse/parse.h"

namespace filedge::project {
namespace {

using Settings = std::map<std::string, std::string>;

// A transaction spans one interval, and Kafka aborts it, with its rows, after 15 minutes.
constexpr int64_t kLongestCheckpointIntervalMs = 600'000;

class SettingsReader {
 public:
  SettingsReader(Reader& reader, Settings& settings) : reader_(reader), settings_(settings) {}

  Read number(const std::string& name, const char* unit = "", int64_t lowest = 1, int64_t highest = INT64_MAX) {
    return [=, this](const Node& node) { settings_[name] = std::to_string(node.as_integer(lowest, highest)) + unit; };
  }
  Read millis(const std::string& name) { return number(name, " ms", 0); }
  Read flag(const std::string& name) {
    return [=, this](const Node& node) { settings_[name] = node.as_bool() ? "true" : "false"; };
  }
  Read word(const std::string& name, const std::vector<std::string>& words) {
    return [=, this](const Node& node) { settings_[name] = words[node.as_one_of(words)]; };
  }

  Read checkpoint() {
    const std::string prefix = "execution.checkpointing.";
    return reader_.block({{"timeout_ms", millis(prefix + "timeout")},
                          {"min_pause_ms", millis(prefix + "min-pause")},
                          {"max_concurrent", number(prefix + "max-concurrent-checkpoints")},
                          {"mode", word(prefix + "mode", {"EXACTLY_ONCE", "AT_LEAST_ONCE"})},
                          {"externalized", word(prefix + "externalized-checkpoint-retention",
                                                {"RETAIN_ON_CANCELLATION", "DELETE_ON_CANCELLATION"})},
                          {"unaligned", flag(prefix + "unaligned.enabled")},
                          {"incremental", flag(prefix + "incremental")}});
  }

  void restart_strategy(const Node& node) {
    const std::string prefix = "restart-strategy.";
    const auto read_delay = [&](const Node& delay) { millis(prefix + settings_[prefix + "type"] + ".delay")(delay); };
    const auto read_multiplier = [&](const Node& factor) {
      settings_[prefix + "exponential-delay.backoff-multiplier"] = std::to_string(factor.as_number(1, 1000));
    };
    settings_[prefix + "type"] = "fixed-delay";
    reader_.read(node, {{"type", word(prefix + "type", {"fixed-delay", "failure-rate", "exponential-delay", "none"})},
                        {"attempts", number(prefix + "fixed-delay.attempts")},
                        {"delay_ms", read_delay},
                        {"max_failures_per_interval", number(prefix + "failure-rate.max-failures-per-interval")},
                        {"failure_rate_interval_ms", millis(prefix + "failure-rate.failure-rate-interval")},
                        {"initial_backoff_ms", millis(prefix + "exponential-delay.initial-backoff")},
                        {"max_backoff_ms", millis(prefix + "exponential-delay.max-backoff")},
                        {"backoff_multiplier", read_multiplier}});
  }

  Read rocksdb() {
    const std::string prefix = "state.backend.rocksdb.";
    return reader_.block({{"block_cache_size_mb", number(prefix + "block.cache-size", " mb")},
                          {"write_buffer_size_mb", number(prefix + "writebuffer.size", " mb")},
                          {"predefined_options", word(prefix + "predefined-options",
                                                      {"DEFAULT", "SPINNING_DISK_OPTIMIZED",
                                                       "SPINNING_DISK_OPTIMIZED_HIGH_MEM", "FLASH_SSD_OPTIMIZED"})}});
  }

 private:
  Reader& reader_;
  Settings& settings_;
};

}  // namespace

Settings parse_flink_settings(Reader& reader, const Node& node) {
  Settings settings;
  SettingsReader as(reader, settings);
  reader.read(node, {{"parallelism", as.number("parallelism.default")},
                     {"checkpoint_interval_ms",
                      as.number("execution.checkpointing.interval", " ms", 10, kLongestCheckpointIntervalMs)},
                     {"checkpoint", as.checkpoint()},
                     {"state_backend", as.word("state.backend.type", {"hashmap", "rocksdb", "forst"})},
                     {"state_ttl_ms", as.millis("table.exec.state.ttl")},
                     {"idle_timeout_ms", as.millis("table.exec.source.idle-timeout")},
                     {"restart_strategy", [&](const Node& block) { as.restart_strategy(block); }},
                     {"rocksdb", as.rocksdb()},
                     {"changelog_mode", reader.not_acted_on("a model upserts when it has a 'primary_key'")},
                     {"resources", reader.not_acted_on("a session cluster's memory and slots are its own")}});
  return settings;
}

}  // namespace filedge::project
