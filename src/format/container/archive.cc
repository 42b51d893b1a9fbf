#include "format/container/archive.h"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace filedge::format {
namespace {

// Real tables inflate 5 to 50 times. Below the size, even a bomb is read in a moment.
constexpr uint64_t kMostInflation = 200;
constexpr uint64_t kHarmlessBytes = 64 << 20;
constexpr int64_t kMostMembers = 10'000;
// libzip holds the whole list of members, at several times its size.
constexpr uint64_t kMostListBytes = 16 << 20;

[[noreturn]] void refuse_many_members() {
  throw DataError({.problem = "the zip archive has more members than the limit of 10,000, or 16 MiB of their names",
                   .remedy = "Have it split"});
}

}  // namespace

// Gives libzip the Input's bytes, and keeps what the Input throws, which cannot pass through C.
class Archive::Source {
 public:
  explicit Source(const store::Input& input) : input_(input) { zip_error_init(&error_); }

  static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& source = *static_cast<Source*>(self);
    try {
      return source.obey(command, data, size);
    } catch (...) {
      source.failure_ = std::current_exception();
      zip_error_set(&source.error_, ZIP_ER_READ, 0);
      return -1;
    }
  }

  uint64_t size() const { return input_.size(); }

  void note_list_is_read() { is_listing_ = false; }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  zip_int64_t obey(zip_source_cmd_t command, void* data, zip_uint64_t size) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_OPEN: position_ = 0; return 0;
      case ZIP_SOURCE_READ: return read({static_cast<char*>(data), size});
      case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(position_);
      case ZIP_SOURCE_SEEK: return seek(zip_source_seek_compute_offset(position_, input_.size(), data, size, &error_));
      case ZIP_SOURCE_STAT: return describe(*static_cast<zip_stat_t*>(data));
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&error_, data, size);
      default: return 0;
    }
  }

  zip_int64_t seek(zip_int64_t position) {
    if (position < 0) return -1;
    position_ = position;
    return 0;
  }

  zip_int64_t describe(zip_stat_t& stat) const {
    zip_stat_init(&stat);
    stat.size = input_.size();
    stat.valid = ZIP_STAT_SIZE;
    return sizeof stat;
  }

  // libzip asks for a few kilobytes at a time, where the Input likes whole blocks.
  zip_int64_t read(std::span<char> buffer) {
    if (is_listing_) list_bytes_ += buffer.size();
    if (list_bytes_ > kMostListBytes) refuse_many_members();
    size_t done = 0;
    while (done < buffer.size() && position_ < input_.size()) {
      if (position_ < window_start_ || position_ >= window_start_ + window_.size()) {
        window_start_ = position_ - position_ % store::kReadAlignment;
        window_.resize(store::kReadAlignment);
        window_.resize(input_.read_at(window_start_, window_));
      }
      const size_t count = window_.copy(buffer.data() + done, buffer.size() - done, position_ - window_start_);
      done += count;
      position_ += count;
    }
    return static_cast<zip_int64_t>(done);
  }

  const store::Input& input_;
  uint64_t position_ = 0;
  std::string window_;
  uint64_t window_start_ = 0;
  bool is_listing_ = true;
  uint64_t list_bytes_ = 0;
  zip_error_t error_{};
  std::exception_ptr failure_;
};

bool starts_like_zip(std::string_view first_bytes) {
  return first_bytes.starts_with("PK\3\4") || first_bytes.starts_with("PK\5\6");
}

void refuse_damaged(std::string_view kind, std::string_view detail) {
  throw DataError({.problem = fmt::format("the {} is damaged ({})", kind, printable(detail)),
                   .remedy = "Have it saved and sent again"});
}

Archive::Archive(const store::Input& input, std::string_view kind)
    : kind_(kind), source_(std::make_unique<Source>(input)), zip_(nullptr, zip_discard) {
  zip_error_t error;
  zip_error_init(&error);
  const std::unique_ptr<zip_error_t, void (*)(zip_error_t*)> error_owner(&error, zip_error_fini);
  zip_source_t* source = zip_source_function_create(Source::serve, source_.get(), &error);
  if (source == nullptr) throw std::bad_alloc();
  zip_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
  source_->note_list_is_read();
  if (zip_) return;
  zip_source_free(source);
  const int code = zip_error_code_zip(&error);
  fail(code == ZIP_ER_NOZIP || code == ZIP_ER_TRUNCATED_ZIP ? "it was cut short, or is still being written"
                                                            : zip_error_strerror(&error));
}

Archive::~Archive() = default;

void Archive::fail(std::string_view detail) const {
  source_->rethrow_failure();
  refuse_damaged(kind_, detail);
}

int64_t Archive::locate(const std::string& name) const {
  // Some Windows programs write backslashes, and some writers a leading slash.
  std::string with_backslashes = name;
  std::ranges::replace(with_backslashes, '/', '\\');
  for (const std::string& spelling : {name, with_backslashes, "/" + name}) {
    if (const int64_t index = zip_name_locate(zip_.get(), spelling.c_str(), ZIP_FL_NOCASE); index >= 0) return index;
  }
  return -1;
}

std::vector<Archive::Entry> Archive::entries() const {
  const int64_t count = zip_get_num_entries(zip_.get(), 0);
  if (count > kMostMembers) refuse_many_members();
  std::vector<Entry> entries;
  for (int64_t index = 0; index < count; ++index) {
    zip_stat_t stat;
    if (zip_stat_index(zip_.get(), index, 0, &stat) != 0) fail(zip_strerror(zip_.get()));
    entries.push_back({stat.name, stat.index, stat.size});
  }
  return entries;
}

void Archive::check_inflation(const std::string& what, uint64_t packed, uint64_t size) const {
  packed = std::min(packed, source_->size());
  if (size <= kHarmlessBytes || size / kMostInflation <= packed) return;
  throw DataError(
      {.problem = fmt::format("{} inflates from {} to {} bytes, past the limit of {} times, like a zip bomb", what,
                              packed, size, kMostInflation),
       .remedy = "Have the data sent as text, plain or with gzip"});
}

Archive::Member Archive::open(const std::string& name) const {
  const int64_t index = locate(name);
  if (index < 0) fail("it lacks " + quote(name));
  return open(Entry{.name = name, .index = static_cast<uint64_t>(index)});
}

Archive::Member Archive::open(const Entry& entry) const {
  zip_stat_t stat;
  if (zip_stat_index(zip_.get(), entry.index, 0, &stat) != 0) fail(zip_strerror(zip_.get()));
  if (stat.encryption_method != ZIP_EM_NONE) {
    throw DataError({.problem = "this is an encrypted zip file", .remedy = "Have it saved without a password"});
  }
  if (zip_compression_method_supported(stat.comp_method, /*compress=*/0) == 0) {
    throw DataError(
        {.problem = fmt::format("the {} is packed by method {}, which cannot be read", kind_, stat.comp_method),
         .remedy = "Have it packed with Deflate, or with gzip; Windows uses another method past 2 GB"});
  }
  check_inflation(quote(entry.name), stat.comp_size, stat.size);
  zip_file* file = zip_fopen_index(zip_.get(), entry.index, 0);
  if (file == nullptr) fail(fmt::format("{}: {}", quote(entry.name), zip_strerror(zip_.get())));
  return {*this, entry.name, file, stat.size};
}

Archive::Member::Member(const Archive& archive, std::string name, zip_file* file, uint64_t size)
    : archive_(&archive), name_(std::move(name)), file_(file, zip_fclose), size_(size) {}

size_t Archive::Member::read(std::span<char> buffer) {
  const zip_int64_t count = zip_fread(file_.get(), buffer.data(), buffer.size());
  if (count < 0) archive_->fail(fmt::format("{}: {}", quote(name_), zip_file_strerror(file_.get())));
  done_ += count;
  if (done_ > size_) archive_->fail(quote(name_) + " inflates past its declared size, which is its limit");
  if (count == 0 && done_ < size_) archive_->fail(quote(name_) + " is shorter than its declared size");
  return count;
}

}  // namespace filedge::format
