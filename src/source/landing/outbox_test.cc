#include "source/landing/outbox.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <filesystem>

#include "base/random.h"
#include "format/manifest/writer.h"
#include "store/testing/unreliable_store.h"

namespace filedge::landing {
namespace {

// Its File number N holds "record N". What it has recorded survives it.
struct Producer {
  int settled = 0;
  std::optional<std::string> intent;  // the hash of the next File

  static std::string text_of(int number) { return fmt::format("record {}\n", number); }
  FileName name() const { return {std::to_string(settled), ".ndjson"}; }

  Parcel stage(const Outbox& outbox) const {
    FileWriter data = outbox.staging().begin("data", {});
    data.buffer() = text_of(settled);
    return outbox.staging().finish(name(), data, [&](const std::string& hash) {
      return manifest::write(
          {.source_type = "test", .source_name = "test", .file_name = name().plain(), .content_hash = hash});
    });
  }

  void run(Outbox& outbox, int until) {
    const auto settle = [&] {
      intent.reset();
      ++settled;
    };
    if (intent) {
      auto [has_landed, parcel] = outbox.recover(name(), *intent, [&] { return stage(outbox); });
      outbox.send_again(parcel, settle);
    }
    while (settled < until) {
      Parcel parcel = stage(outbox);
      outbox.send(std::array{&parcel}, {[&] { intent = parcel.data.hash; }, settle});
    }
  }
};

TEST(Outbox, KeepsEverySettledFileThroughFailuresAndPowerCuts) {
  constexpr int kFiles = 12;
  for (unsigned seed = 1; seed <= 8; ++seed) {
    const std::string root = join_path(testing::TempDir(), random_hex(16));
    const Source source{.name = "test",
                        .staging_dir = root + "/staging",
                        .watched_directory = root + "/in",
                        .state_dir = root + "/state"};
    store::UnreliableStore disk(store::store_of(root), seed);
    disk.share_that_fails = 0.2;
    const Folder watched(source.watched_directory, disk);
    for (Producer producer; producer.settled < kFiles;) {
      try {
        Outbox outbox(source, watched, {});
        producer.run(outbox, kFiles);
      } catch (const Unavailable&) {  // NOLINT(bugprone-empty-catch): the next run goes on
      }
      disk.lose_power();
      for (int number = 0; number <= producer.settled; ++number) {
        const std::string name = fmt::format("{}.ndjson", number);
        if (number == producer.settled && !watched.read(name)) continue;
        ASSERT_EQ(watched.read(name), Producer::text_of(number)) << "seed " << seed;
        ASSERT_TRUE(watched.read(name + ".manifest.json")) << name << ", seed " << seed;
      }
    }
    EXPECT_EQ(watched.names_starting_with("").size(), size_t{2} * kFiles);
    std::filesystem::remove_all(root);
  }
}

}  // namespace
}  // namespace filedge::landing
