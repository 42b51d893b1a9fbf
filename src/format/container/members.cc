#include "format/container/members.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/stop.h"
#include "base/text.h"
#include "format/format.h"
#include "format/layout.h"

namespace filedge::format {
namespace {

using Entries = std::vector<Archive::Entry>;

constexpr uint64_t kMostHeldBytes = 256 << 20;

std::string lower_base_name(const std::string& name) { return ascii_lower(name.substr(name.find_last_of("/\\") + 1)); }

// With its dot, or empty.
std::string extension_of(const Archive::Entry& entry) {
  const std::string base = lower_base_name(entry.name);
  const std::string extension = base.substr(std::min(base.rfind('.'), base.size()));
  return extension.find_first_not_of(".0123456789") == std::string::npos ? "" : extension;  // as in part.001
}

bool is_junk(const Archive::Entry& entry) {
  const std::string base = lower_base_name(entry.name);
  return base.empty() || entry.name.starts_with("__MACOSX/") || base.starts_with("._") || base.starts_with("~$") ||
         base == ".ds_store" || base == "thumbs.db" || base == "desktop.ini" ||
         (base == "_success" && entry.size == 0) || (base.starts_with('.') && base.ends_with(".crc"));
}

// What comes with data, by its name.
bool is_paperwork(const Archive::Entry& entry) {
  constexpr std::string_view kStarts[] = {"readme", "license", "licence"};
  constexpr std::string_view kExtensions[] = {".md",   ".pdf", ".doc",    ".docx", ".htm",
                                              ".html", ".md5", ".sha256", ".sig"};
  const std::string base = lower_base_name(entry.name);
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return base.starts_with(start); }) ||
         std::ranges::count(kExtensions, extension_of(entry)) > 0;
}

bool is_workbook(const Archive& archive) {
  return std::ranges::any_of(
      std::initializer_list<const char*>{"_rels/.rels", "xl/workbook.xml", "xl/workbook.bin", "mimetype"},
      [&](const char* name) { return archive.has(name); });
}

Entries those(Entries entries, const std::function<bool(const Archive::Entry&)>& is_wanted) {
  std::erase_if(entries, std::not_fn(is_wanted));
  return entries;
}

std::vector<std::string> names_of(const Entries& entries) {
  std::vector<std::string> names(entries.size());
  std::ranges::transform(entries, names.begin(), &Archive::Entry::name);
  return names;
}

// Those named as the format; failing that, those named as no format, if they are all named alike.
Entries of_format(const Entries& all, const Format* format) {
  Entries named = those(all, [&](const auto& entry) { return format_by_extension(entry.name) == format; });
  if (!named.empty() || format->is_zip) return named;
  const Entries unknown = those(all, [&](const auto& entry) {
    return !is_paperwork(entry) && (format->extensions.empty() || !format_by_extension(entry.name));
  });
  if (unknown.empty()) {
    throw DataError({.problem = fmt::format("the zip archive holds no {} file{}", format->name,
                                            all.empty() ? "" : ", only " + list_names(names_of(all))),
                     .remedy = "Correct format:, or have it sent again"});
  }
  const auto is_alike = [&](const auto& entry) { return extension_of(entry) == extension_of(unknown[0]); };
  if (std::ranges::all_of(unknown, is_alike)) return unknown;
  throw DataError(
      {.problem = "the names in the zip archive do not tell which members are data: " + list_names(names_of(unknown)),
       .remedy = "Have it sent with the data alone, or unpack it first"});
}

}  // namespace

class Members::Stream : public store::Input {
 public:
  Stream(const Members& members, const Archive::Entry& entry) : members_(members), entry_(entry) {}

  ~Stream() override {
    const std::scoped_lock lock(members_.mutex_);
    open_.reset();
  }

  const std::string& path() const override { return entry_.name; }
  uint64_t size() const override { return entry_.size; }

  size_t read_at(uint64_t offset, std::span<char> buffer) const override {
    if (offset >= size()) return 0;
    const std::scoped_lock lock(members_.mutex_);
    if (!open_ || offset < position_) {
      open_.emplace(members_.archive_.open(entry_));
      position_ = 0;
    }
    while (position_ < offset) {
      std::string passed(std::min<uint64_t>(offset - position_, store::kReadAlignment), '\0');
      fill(passed);
    }
    buffer = buffer.first(std::min<uint64_t>(buffer.size(), size() - offset));
    fill(buffer);
    // Only a read past the end verifies the checksum.
    if (char surplus = 0; position_ == size()) open_->read({&surplus, 1});
    return buffer.size();
  }

 private:
  void fill(std::span<char> buffer) const {
    position_ += buffer.size();
    while (!buffer.empty()) {
      throw_if_stop_requested();
      buffer = buffer.subspan(open_->read(buffer));
    }
  }

  const Members& members_;
  const Archive::Entry& entry_;
  mutable std::optional<Archive::Member> open_;
  mutable uint64_t position_ = 0;
};

std::unique_ptr<Members> Members::of(const store::Input& input, const Format* format) {
  const std::string start = input.first_bytes();
  if (start.size() < 4 && ascii_lower(input.path()).ends_with(".zip"))
    refuse_damaged("zip archive", "it was cut short");
  if (!starts_like_zip(start)) return nullptr;
  auto members = std::make_unique<Members>(input, format);
  if (is_workbook(members->archive_)) return nullptr;
  members->choose();
  return members->entries_.empty() ? nullptr : std::move(members);
}

Members::Members(const store::Input& input, const Format* format)
    : archive_(input, format && format->is_zip ? "workbook" : "zip archive"), format_(format) {}

void Members::choose() {
  Entries all = those(archive_.entries(), std::not_fn(is_junk));
  std::ranges::stable_sort(all, natural_less, &Archive::Entry::name);
  entries_ = format_ ? of_format(all, format_) : those(all, std::not_fn(is_paperwork));
  names_ = names_of(entries_);
  auto chosen = entries_.begin();
  for (const Archive::Entry& entry : all) {
    if (chosen != entries_.end() && chosen->index == entry.index) {
      ++chosen;
    } else {
      left_out_.push_back(entry.name);
    }
  }
  // Members can share their packed bytes, so they are also judged together.
  uint64_t total = 0;
  for (const Archive::Entry& entry : entries_) total += std::min(entry.size, UINT64_MAX / entries_.size());
  archive_.check_inflation("the zip archive", UINT64_MAX, total);
}

std::unique_ptr<store::Input> Members::stream(size_t member) const {
  if (char surplus = 0; size(member) == 0) {
    // Nobody will read it, so this is the only check that it is empty.
    const std::scoped_lock lock(mutex_);
    archive_.open(entries_[member]).read({&surplus, 1});
  }
  return std::make_unique<Stream>(*this, entries_[member]);
}

std::unique_ptr<store::Input> Members::open(size_t member) const {
  if (!are_held_in_memory()) return stream(member);
  if (size(member) > kMostHeldBytes) {
    throw DataError({.problem = "the file is larger than the limit of 256 MiB for its format inside a zip archive",
                     .remedy = "Have it sent as it is, without the archive"});
  }
  std::string bytes(size(member), '\0');
  stream(member)->read_at(0, bytes);
  return store::memory_input(names_[member], std::move(bytes));
}

void name_member(const std::string& name, DataFault& fault) {
  if (fault.problem.find(quote(name)) == std::string::npos) fault.problem += ", in the member " + quote(name);
}

std::vector<std::string> member_names(const store::Input& input) {
  const auto members = Members::of(input, nullptr);
  return members ? members->names() : std::vector<std::string>();
}

}  // namespace filedge::format
