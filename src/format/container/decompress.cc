#include "format/container/decompress.h"

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "base/error.h"
#include "base/stop.h"
#include "base/text.h"
#include "format/pgp/pgp.h"

namespace filedge::format {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGzipMagic = "\x1F\x8B";
constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

[[noreturn]] void refuse(std::string_view format, std::string_view problem) {
  throw DataError({.problem = fmt::format("the {} data {}", format, problem),
                   .remedy = "Have the File sent again, under a name that ends in .tmp until it is complete"});
}

class Gunzip : public ByteStream {
 public:
  explicit Gunzip(ByteStream& source) : source_(source) {}

 protected:
  size_t produce(std::span<char> out) override {
    while (in_member_ || start_member()) {
      state_.next_out = reinterpret_cast<uint8_t*>(out.data());
      state_.avail_out = static_cast<uint32_t>(out.size());
      const bool starved = source_.peek().empty();
      if (feed([&] { return isal_inflate(&state_); }) != ISAL_DECOMP_OK) refuse("gzip", "is damaged");
      in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
      if (state_.avail_out < out.size()) return out.size() - state_.avail_out;
      if (starved && in_member_) refuse("gzip", "is cut short");
    }
    return 0;
  }

 private:
  template <typename Step>
  int feed(const Step& step) {
    throw_if_stop_requested();
    const std::string_view in = source_.peek();
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(in.data()));
    state_.avail_in = static_cast<uint32_t>(in.size());
    const int result = step();
    source_.skip(in.size() - state_.avail_in);
    return result;
  }

  bool start_member() {
    // Tape tools pad with zeros.
    while (source_.peek().starts_with('\0')) source_.skip(1);
    if (source_.peek().empty()) return false;
    if (!source_.peek(2).starts_with(kGzipMagic)) refuse("gzip", "is followed by something else");

    isal_inflate_init(&state_);
    isal_gzip_header header;
    isal_gzip_header_init(&header);
    int result = ISAL_END_INPUT;
    while (result == ISAL_END_INPUT) {
      if (source_.peek().empty()) refuse("gzip", "is cut short");
      result = feed([&] { return isal_read_gzip_header(&state_, &header); });
    }
    if (result != ISAL_DECOMP_OK) refuse("gzip", "is damaged");
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return true;
  }

  ByteStream& source_;
  inflate_state state_;
  bool in_member_ = false;
};

class Unzstd : public ByteStream {
 public:
  explicit Unzstd(ByteStream& source) : source_(source), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!context_) throw std::bad_alloc();
  }

 protected:
  size_t produce(std::span<char> out) override {
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    while (output.pos == 0) {
      throw_if_stop_requested();
      const std::string_view in = source_.peek();
      if (in.empty() && !in_frame_) break;
      ZSTD_inBuffer input{in.data(), in.size(), 0};
      const size_t result = ZSTD_decompressStream(context_.get(), &output, &input);
      if (ZSTD_isError(result) != 0) refuse("zstd", fmt::format("cannot be read ({})", ZSTD_getErrorName(result)));
      source_.skip(input.pos);
      in_frame_ = result != 0;
      if (in.empty() && in_frame_ && output.pos == 0) refuse("zstd", "is cut short");
    }
    return output.pos;
  }

 private:
  ByteStream& source_;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_;
  bool in_frame_ = false;
};

bool is_skippable_zstd_frame(std::string_view start) {
  return start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18";
}

}  // namespace

bool is_compressed(std::string_view start) {
  return start.starts_with(kGzipMagic) || start.starts_with(kZstdMagic) || is_skippable_zstd_frame(start);
}

std::unique_ptr<ByteStream> decompress(ByteStream& bytes, std::string_view path) {
  const std::string_view start = bytes.peek(kZstdMagic.size());
  if (start.starts_with(kGzipMagic)) return std::make_unique<Gunzip>(bytes);
  if (is_compressed(start)) return std::make_unique<Unzstd>(bytes);
  if (kGzipMagic.starts_with(start) && ascii_lower(path).ends_with(".gz")) refuse("gzip", "is cut short");
  if (kZstdMagic.starts_with(start) && ascii_lower(path).ends_with(".zst")) refuse("zstd", "is cut short");
  return nullptr;
}

void refuse_binary_format(std::string_view start) {
  struct Magic {
    size_t offset;
    std::string_view magic, name, remedy;
  };
  constexpr std::string_view kUnpack = "Unpack it first; Filedge itself unpacks gzip, zstd and zip";
  constexpr Magic kFormats[] = {
      {0, "PK\3\4", "a workbook or a zip archive",
       "Set format: excel for a workbook; unpack an archive that is itself packed"},
      {0, "PAR1\x15", "Parquet", "Set format: parquet"},
      {0, "\xD0\xCF\x11\xE0\xA1\xB1", "an old or encrypted workbook", "Save it as CSV, or as .xlsx for format: excel"},
      {0, "%PDF-", "a PDF document", "Ask for the data as CSV"},
      {4, "1AY&SY", "bzip2 data", kUnpack},
      {0, "\xFD\x37zXZ", "xz data", kUnpack},
      {0, "7z\xBC\xAF", "a 7z archive", kUnpack},
      {0, "\x1F\x8B\x08", "gzip data", kUnpack},
      {257, "ustar\0"sv, "a tar archive", kUnpack},
      {257, "ustar  \0"sv, "a tar archive", kUnpack},
  };
  if (starts_like_pgp(start)) {
    throw DataError(
        {.problem = "this is a PGP message, not text",
         .remedy = "Read it with a pipeline.yaml that has a pgp: block; inside an archive it is not opened"});
  }
  for (const Magic& format : kFormats) {
    if (start.size() > format.offset && start.substr(format.offset).starts_with(format.magic)) {
      throw DataError(
          {.problem = fmt::format("this is {}, not text", format.name), .remedy = std::string(format.remedy)});
    }
  }
}

}  // namespace filedge::format
