// Ties the rows that are read to the bytes that were hashed.
//
// Hashing also notes a quick checksum of each block. Every later read is checked against those before a
// reader sees it, so the proof holds for formats that are read out of order, or twice, as well.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "store/local/writers.h"
#include "store/store.h"

namespace filedge::store {

struct Fingerprint {
  using Checksum = std::array<uint64_t, 2>;

  std::string sha256;
  std::string first_bytes;  // enough to tell whether it is packed
  Stamp stamp;
  std::string tag;  // as in a Version
  // The file was old enough that another write must change its stamp.
  bool stamp_is_proof = false;
  Writers writers = Writers::kUnknown;  // just after it was hashed
  std::vector<Checksum> blocks;         // keyed per process, so never stored
  std::shared_ptr<const Input> copy;    // of an object: all its bytes, which take room until it is dropped
};

// `on_progress` gets the size of each piece read. Throws FileChanged, Unavailable or Stopped.
Fingerprint fingerprint_file(const std::string& path, const std::function<void(size_t)>& on_progress = {});

// Throws FileChanged if the path now holds other bytes, as when the file has grown. It may be gone.
// An object is never seen half written, so its copy stays a good File whatever replaces it.
void confirm_unchanged(const std::string& path, const Fingerprint& fingerprint);

// Gives the bytes of the fingerprint, or throws FileChanged.
class HashedFile : public Input {
 public:
  HashedFile(const std::string& path, Fingerprint fingerprint);

  const std::string& path() const override { return input_->path(); }
  uint64_t size() const override { return fingerprint_.stamp.size; }
  size_t read_at(uint64_t offset, std::span<char> buffer) const override;
  std::string first_bytes() const override { return fingerprint_.first_bytes; }

 private:
  void read_whole_blocks(uint64_t offset, std::span<char> buffer) const;

  std::shared_ptr<const Input> input_;
  Fingerprint fingerprint_;
};

}  // namespace filedge::store
