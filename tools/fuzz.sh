# shellcheck shell=bash
# ./dev fuzz NAME [SECONDS]: runs src/*/*/fuzz/NAME_fuzz.cc under libFuzzer, on one core.
# New inputs gather in build/fuzz/found/NAME. Copy one that failed to the kept corpus, which ./dev test replays.

fuzz() {
  local name=${1:-} seconds=${2:-300}
  local sources=(src/*/*/fuzz/"$name"_fuzz.cc)
  [[ -f ${sources[0]} ]] || fail "name a fuzzer: $(basename -s _fuzz.cc src/*/*/fuzz/*_fuzz.cc | xargs)"
  local folder=${sources[0]%/*}
  build_preset fuzz "${name}_fuzz"

  local found=build/fuzz/found/$name
  mkdir -p "$found"
  "build/fuzz/test-bin/${name}_fuzz" \
    -max_total_time="$seconds" -max_len=1024 -timeout=20 -print_funcs=0 -artifact_prefix="$found-" \
    "$found" "$folder/corpus/$name"
}
