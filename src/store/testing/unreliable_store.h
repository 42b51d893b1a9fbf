// For tests: a Store that fails, and forgets what was not synced.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/file.h"
#include "store/store.h"

namespace filedge::store {

// For one thread.
class UnreliableStore : public Store {
 public:
  UnreliableStore(Store& real, unsigned seed) : real_(real), random_(seed) {}

  // Of the calls that write: half of those that fail have taken effect.
  double share_that_fails = 0;

  // Each name that was not synced may be gone.
  void lose_power() {
    for (const std::string& path : std::exchange(unsynced_, {})) {
      if (random_() % 2 == 0) real_.remove(path);
    }
  }

  std::string canonical(const std::string& location) override { return real_.canonical(location); }
  std::optional<std::vector<Entry>> list(const std::string& folder) override { return real_.list(folder); }
  std::optional<Version> find(const std::string& path) override { return real_.find(path); }
  std::unique_ptr<StoredInput> open(const std::string& path) override { return real_.open(path); }
  void make_folder(const std::string& folder) override { real_.make_folder(folder); }

  bool create(const std::string& path, const Input& contents) override {
    return unreliably([&] { return real_.create(path, contents) && unsynced_.insert(path).second; });
  }
  bool move_in(const std::string& path, const Input& contents) override {
    return unreliably([&] { return real_.move_in(path, contents) && unsynced_.insert(path).second; });
  }
  void sync(const std::string& folder) override {
    unreliably([&] {
      return std::erase_if(unsynced_, [&](const std::string& path) { return parent_folder(path) == folder; }) > 0;
    });
  }
  bool remove(const std::string& path, const std::optional<Version>& version) override {
    return unreliably([&] { return real_.remove(path, version); });
  }

 private:
  bool unreliably(const std::function<bool()>& call) {
    const bool fails = static_cast<double>(random_() % 1000) < 1000 * share_that_fails;
    const bool result = (!fails || random_() % 2 == 0) && call();
    if (fails) throw Unavailable("the store has failed");
    return result;
  }

  Store& real_;
  std::mt19937 random_;
  std::set<std::string> unsynced_;
};

}  // namespace filedge::store
