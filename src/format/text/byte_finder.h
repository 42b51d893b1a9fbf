// Finds any of a few bytes, 64 positions at a time, with the vector instructions that every processor has.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace filedge::format {

// One bit for each of the 64 bytes at `text`, set where it is one of `wanted`.
template <size_t N>
inline uint64_t match_bytes(const char* text, const std::array<char, N>& wanted) {
  uint64_t mask = 0;
#if defined(__SSE2__)
#pragma GCC unroll 4
  for (int i = 0; i < 64; i += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + i));
    __m128i hits = _mm_setzero_si128();
#pragma GCC unroll 8
    for (const char c : wanted) hits = _mm_or_si128(hits, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)));
    mask |= static_cast<uint64_t>(_mm_movemask_epi8(hits)) << i;
  }
#elif defined(__aarch64__)
  const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
  uint8x16_t bits[4];
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    const uint8x16_t bytes = vld1q_u8(reinterpret_cast<const uint8_t*>(text) + i * 16);
    uint8x16_t hits = vdupq_n_u8(0);
#pragma GCC unroll 8
    for (const char c : wanted) hits = vorrq_u8(hits, vceqq_u8(bytes, vdupq_n_u8(c)));
    bits[i] = vandq_u8(hits, weights);
  }
  const uint8x16_t sums = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
  mask = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
  for (int i = 0; i < 64; ++i) {
    for (const char c : wanted) mask |= static_cast<uint64_t>(text[i] == c) << i;
  }
#endif
  return mask;
}

// Of the 16 bytes that comparing two of the compiler's vectors gives, the first that is set; 16 if none is.
template <typename Vector>
inline int first_set_byte(Vector hits) {
#if defined(__SSE2__)
  return std::countr_zero(static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(hits))) | 1U << 16);
#else
  const auto halves = std::bit_cast<std::array<uint64_t, 2> >(hits);
  return (halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1])) / 8;
#endif
}

template <size_t N>
class ByteFinder {
 public:
  // `text` must be followed by kPadding readable bytes.
  ByteFinder(std::string_view text, std::array<char, N> wanted)
      : wanted_(wanted), end_(text.data() + text.size()), window_(end_) {}

  // The first wanted byte at or after `from`, or the end of the text.
  const char* find(const char* from) {
    if (const auto offset = static_cast<size_t>(from - window_); offset < 64) {
      if (const uint64_t ahead = mask_ >> offset) return from + std::countr_zero(ahead);
      from = window_ + 64;
    }
    for (; from < end_; from += 64) {
      window_ = from;
      mask_ = match_bytes(from, wanted_);
      if (end_ - from < 64) mask_ &= (uint64_t{1} << (end_ - from)) - 1;
      if (mask_ != 0) return from + std::countr_zero(mask_);
    }
    return end_;
  }

 private:
  std::array<char, N> wanted_;
  const char* end_;
  const char* window_;
  uint64_t mask_ = 0;
};

}  // namespace filedge::format
