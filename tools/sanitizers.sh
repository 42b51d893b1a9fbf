# shellcheck shell=bash
# Runs end-to-end tests of loading on programs that are built with sanitizers.

use_sanitizer_environment() {
  FILEDGE_SANITIZER_ENV=$FILEDGE_CACHE/envs/sanitizers-$(definition_hash tools/sanitizer-environment.yml)
  ensure_environment "$FILEDGE_SANITIZER_ENV" tools/sanitizer-environment.yml
  export FILEDGE_SANITIZER_ENV
}

# under_sanitizer PRESET PYTEST_ARG...
under_sanitizer() {
  local preset=$1
  shift
  build_preset "$preset" filedge filedge-crashing filedge-regex
  use_tools_environment
  # An exit code that no test expects. Some tests preload a library of their own, ahead of the sanitizer's.
  # With a release interval, ASan's first malloc reads the clock, which starts libfaketime before it can work.
  ASAN_OPTIONS=exitcode=66:verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1 \
    UBSAN_OPTIONS=exitcode=66:print_stacktrace=1 TSAN_OPTIONS=exitcode=66:halt_on_error=1 FILEDGE_PRESET=$preset \
    python -m pytest --numprocesses 2 --dist loadgroup "$@"
}

sanitized_loading() {
  local memory=(tests/loading/test_{run,cdc,sqlite_records}.py)
  local threaded=(tests/loading/test_{many_files,concurrency}.py)
  if [[ ${1:-} == --all ]]; then
    build_preset sanitize programs test_programs
    build_preset threads filedge-s3 filedge-gcs
    memory=(tests/loading tests/feeds)
    threaded+=(tests/loading/test_{power_loss,soak,watch}.py)
  fi
  under_sanitizer sanitize "${memory[@]}"
  # TSan cannot see how DuckDB's own threads take turns.
  under_sanitizer threads -k "not duckdb" "${threaded[@]}" \
    tests/loading/test_sqlite_records.py::test_random_rows_in_files_large_and_small
}
