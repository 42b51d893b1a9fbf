#include "read/module.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/file.h"

namespace filedge::read {

void* load_from_module(const std::string& name, const char* symbol) {
  const std::string root = parent_folder(parent_folder(canonical_path("/proc/self/exe")));
  void* module = dlopen(join_path(root, "lib/filedge-" + name + ".so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (void* entry = module == nullptr ? nullptr : dlsym(module, symbol)) return entry;
  throw ConfigError(
      fmt::format("cannot load the {} module: {}. Keep Filedge's lib/ beside its bin/.", name, dlerror()));
}

}  // namespace filedge::read
