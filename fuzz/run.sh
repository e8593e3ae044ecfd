#!/usr/bin/env bash
# Fuzzes each target, or those named, for FUZZ_SECONDS. What it learns and finds stays in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/inputs"
work=../../build/fuzz
mkdir -p $work/findings $work/logs
(($# > 0)) || set -- *

# The readers allocate large buffers, and by default most of the time would go into fresh pages for them.
export ASAN_OPTIONS=${ASAN_OPTIONS:-quarantine_size_mb=8:malloc_context_size=2}

status=0
for target; do
  mkdir -p "$work/corpus/$target"
  log=$work/logs/$target
  if PLIMSOLL_FUZZ_TARGET=$target nice $work/fuzz/fuzzer "$work/corpus/$target" "$target" \
    -dict=../words.dict -max_total_time="${FUZZ_SECONDS:-15}" -max_len=4096 -timeout=5 -malloc_limit_mb=256 \
    -artifact_prefix="$work/findings/$target-" 2>"$log"; then
    echo "$target: $(tail -n 1 "$log")"
  else
    echo "$target: FAILED, see $(realpath "$log")"
    status=1
  fi
done
exit $status
