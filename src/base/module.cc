#include "base/module.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/file.h"

namespace filedge {

void* find_in_module(std::string_view name, const char* symbol) {
  const std::string root = parent_folder(parent_folder(canonical_path("/proc/self/exe")));
  void* module = dlopen(join_path(root, fmt::format("lib/filedge-{}.so", name)).c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (void* entry = module == nullptr ? nullptr : dlsym(module, symbol)) return entry;
  throw ConfigError(
      fmt::format("cannot load the {} module: {}. Keep Filedge's lib/ beside its bin/.", name, dlerror()));
}

}  // namespace filedge
