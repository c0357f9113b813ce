#!/usr/bin/env bash
# Tries weft as C++23 with the newest compilers of conda-forge, and its newest Boost: g++ with its own
# library, and clang with libc++. It installs them into build/compilers.
# Its preset is no unity build: for a new clang, doctest names its cases by line, and those collide.
#
# usage: check_compilers.sh [g++] [clang]
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/setup.sh
source "$root/tools/setup.sh"

suites=(npy sampling targets tensors)
warnings=(-Wall -Wextra -Wpedantic -Wconversion -Werror)

# check NAME COMPILER FLAGS PACKAGES...
check() {
  local prefix=$root/build/compilers/$1 folder=$root/build/compilers/$1-build flags
  conda_install "$prefix" libboost-devel doctest "${@:4}" || fail "could not install $1"
  local compiler=$prefix/bin/$2
  "$compiler" --version | head -1
  read -ra flags <<<"$3"

  cmake -S "$root" --preset compilers -B "$folder" -DCMAKE_CXX_COMPILER="$compiler" >/dev/null \
    -DCMAKE_CXX_FLAGS="-march=native $3" -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_BUILD_RPATH="$prefix/lib"
  cmake --build "$folder" --parallel "$(cores)" --target "${suites[@]/#/weft_test_}"
  ctest --test-dir "$folder" --output-on-failure -R "^($(IFS='|' && echo "${suites[*]}"))\$"

  # run ARGUMENTS... Builds and runs a program as a user would.
  run() {
    "$compiler" -std=c++23 "${flags[@]}" "${warnings[@]}" -I"$root/include" -I"$folder/include" \
      -isystem "$prefix/include" -Wl,-rpath,"$prefix/lib" -o "$folder/program" "$@" \
      "$folder/libweft.a" -pthread -ldl
    (cd "$folder" && ./program)
  }
  run -DWEFT_TEST_STANDARD_MDSPAN "$root/test/interop/mdspan.cpp" "$root/test/main.cpp"
  run -O2 -march=native "$root/test/package/tour.cpp"
  if provided vc-dev; then
    run -O2 -march=native -mno-avx512f -DWEFT_USE_VC -idirafter /usr/include \
      "$root/test/package/tour.cpp" "$("${CXX:-c++}" -print-file-name=libVc.a)"
  fi
}

[[ $# -gt 0 ]] || set -- g++ clang
for name in "$@"; do
  case $name in
    g++) check g++ g++ "" gxx ;;
    clang) check clang clang++ "-stdlib=libc++ -Wno-c2y-extensions" clangxx libcxx-devel llvm-openmp ;;
    *) fail "'$name' is neither g++ nor clang" ;;
  esac
done
