#!/usr/bin/env bash
# The checks that .ci/run leaves out, with fresh seeds. See docs/contributing/building.md.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"
# shellcheck source=tools/setup.sh
source tools/setup.sh

seed=${WEFT_SEED:-$((10000 + RANDOM * 32768 + RANDOM))}
parts=(full interop models package compilers headers benchmarks gpu_build sanitize thread fuzz
  properties baseline portable avx512 neon lint)

check_models() {
  require_for_tests && require_transformers && build full weft_truncate weft_gpt2 &&
    build/models/bin/python test/models/truncation.py build/full/test/models/weft_truncate &&
    build/models/bin/python test/models/gpt2.py build/full/examples/weft_gpt2
}

check_package() {
  require "${packaging_packages[@]}" && on_huge_pages test/package/check.sh
}

check_compilers() { require_for_tests && tools/check_compilers.sh; }

check_headers() {
  require_for_tests "${mpi_packages[@]}" && build full weft_header_check
}

check_benchmarks() {
  require_for_tests "${bench_packages[@]}" || return
  build bench-check weft_bench && build/bench-check/bench/weft_bench --benchmark_list_tests
}

check_gpu_build() {
  has_command nvcc || { say "left out, since it needs nvcc" && return; }
  require_for_tests && build gpu-check all
}

check_fuzz() {
  local flags=(-seed="$seed" -runs=50000 -verbosity=0)
  ./dev fuzz "${flags[@]}" && ./dev fuzz archives "${flags[@]}"
}

check_properties() { ./dev properties --compiler clang++-19 -O0 --first "$seed" --trees 200; }

check_lint() { ./dev lint --each-file; }

# A part with no function of its own is a preset of ./dev test.
check() {
  if declare -F "check_$1" >/dev/null; then "check_$1"; else ./dev test "$1"; fi
}

for part in "$@"; do
  [[ " ${parts[*]} " == *" $part "* ]] || fail "'$part' is not a check: choose from ${parts[*]}"
done
[[ $# -eq 0 ]] || parts=("$@")

say "the seed is $seed; WEFT_SEED=$seed repeats it"
failed=()
for part in "${parts[@]}"; do
  step check "$part" || failed+=("$part")
done
[[ -z ${failed[*]-} ]] || fail "failed, with the seed $seed: ${failed[*]}"
step echo passed
