#!/usr/bin/env bash
# Builds and runs outside programs by each way of getting weft.
#
# usage: check.sh [installed] [subfolder] [fetched]
#
# Each of the three compiles the library once, without optimisation, and they run side by side.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
here=$root/test/package
warnings=(-Wall -Wextra -Wpedantic -Wconversion -Werror)
with_cuda=OFF
if command -v nvcc >/dev/null; then with_cuda=ON; fi
with_mpi=OFF
if command -v mpicxx >/dev/null; then with_mpi=ON; fi
with_dispatch=OFF
if [[ $(uname -m) == x86_64 ]]; then with_dispatch=ON; fi
# So that weft starts a worker on any machine.
export OMP_NUM_THREADS=2

fail() {
  echo "$*" >&2
  exit 1
}

# build SOURCE FOLDER COMPILER FLAGS... Keeps what configuring printed in FOLDER.log.
build() {
  cmake -G Ninja -S "$1" -B "$2" -DCMAKE_CXX_COMPILER="$3" "${@:4}" --no-warn-unused-cli \
    -DCMAKE_PROJECT_weft_INCLUDE="$root/cmake/as_one_file.cmake" 2>&1 | tee "$2.log"
  cmake --build "$2" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

# The same, and runs the project's programs.
build_and_run() {
  build "$@"
  ctest --test-dir "$2" --output-on-failure --no-tests=error
}

# install_and_move BUILD PREFIX
install_and_move() {
  cmake --install "$1" --prefix "$PWD/first prefix" >/dev/null
  mv "first prefix" "$2"
  if grep -rF -e "$root" -e "$PWD" --include '*.cmake' --include '*.pc' "$2"; then
    fail "the installed package refers to where it was built"
  fi
}

# with_pkg_config PREFIX QUERY COMMAND... Runs the command with the flags that QUERY prints.
with_pkg_config() {
  local file text flags
  file=$(find "$PWD/$1" -name weft.pc)
  # shellcheck disable=SC2086 # QUERY is several words.
  text=$(PKG_CONFIG_PATH=${file%/*} pkgconf $2)
  # shellcheck disable=SC2162 # Backslashes escape the spaces in paths.
  read -a flags <<<"$text"
  "${@:3}" "${flags[@]}"
}

# run_with_pkg_config PREFIX COMPILER ARGUMENTS...
run_with_pkg_config() {
  with_pkg_config "$1" "--cflags --libs weft" "${@:2}" "${warnings[@]}" -o program
  ./program
}

check_pkg_config() {
  local prefix=$1
  with_pkg_config "$prefix" "--atleast-version=0.1 weft" true
  run_with_pkg_config "$prefix" g++ -O2 "$here/tour.cpp"
  run_with_pkg_config "$prefix" g++ -O3 -march=native "$here/tour.cpp"
  run_with_pkg_config "$prefix" clang++-19 -O2 -march=native "$here/tour.cpp"
  run_with_pkg_config "$prefix" clang++-19 -O3 "$here/tour.cpp"
  if [[ $(uname -m) == x86_64 ]]; then
    # This tuning brings the wide moves of Intel's servers to any CPU with AVX.
    run_with_pkg_config "$prefix" g++ -O3 -march=native -mtune=skylake-avx512 "$here/constants.cpp"
  fi

  with_pkg_config "$prefix" "--cflags weft" g++ -c "$here/scale.cpp"
  run_with_pkg_config "$prefix" clang++-19 "$here/main.cpp" scale.o
  with_pkg_config "$prefix" "--cflags --libs weft-archives" g++ "$here/archives.cpp" -o program
  ./program
  if [[ $with_cuda == ON ]]; then
    with_pkg_config "$prefix" "--cflags --libs weft-cuda" \
      nvcc -arch=compute_80 -code=compute_80 "$here/gpu.cu" scale.o -o program
    ./program
  fi
  if [[ $with_mpi == ON ]]; then
    # Only linked, since running it needs the settings that the CMake projects have.
    with_pkg_config "$prefix" "--cflags --libs weft-mpi" mpicxx "$here/ranks.cpp" -o program
  fi
}

# The packages that weft's files use must be among those that the .deb depends on.
check_depends() {
  local depends package needed=(libboost-dev "libstdc++-$(g++ -dumpversion)-dev")
  if grep -qr -e -DWEFT_USE_VC --include weft.pc deb; then needed+=(vc-dev); fi
  if grep -qr -e -lhwy --include weft.pc deb; then needed+=(libhwy-dev); fi
  depends=$(dpkg-deb --field "$1" Depends)
  for package in "${needed[@]}"; do
    [[ $depends == *"$package"* ]] || fail "the .deb does not depend on $package: $depends"
  done
  # apt refuses a name or a version that Debian lacks. It changes nothing here.
  apt-get --simulate install "$PWD/$1" >/dev/null
}

# One build by g++ serves find_package, pkg-config and both of CPack's forms.
installed() {
  build "$root" library g++ -DBUILD_TESTING=OFF -DCMAKE_CXX_FLAGS_RELEASE=-O0 \
    -DCMAKE_DISABLE_FIND_PACKAGE_doctest=ON -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON
  install_and_move library "moved prefix"
  cpack --config library/CPackConfig.cmake -G 'TGZ;DEB' -B packages
  rm -r library packages/_CPack_Packages

  build_and_run "$here" from_prefix clang++-19 -DCMAKE_PREFIX_PATH="$PWD/moved prefix" \
    -DWITH_DISPATCH="$with_dispatch"
  check_pkg_config "moved prefix"

  mkdir archive
  tar -xf packages/weft-*.tar.gz -C archive --strip-components=1
  build_and_run "$here" from_archive g++ -DCMAKE_PREFIX_PATH="$PWD/archive" -DWITH_ARCHIVES=ON \
    -DWITH_CUDA="$with_cuda" -DWITH_MPI="$with_mpi"

  dpkg-deb --extract packages/libweft-dev_*.deb deb
  check_depends packages/libweft-dev_*.deb
  diff -r archive deb/usr
  # As on a machine with no MPI.
  build_and_run "$here" from_deb clang++-19 -DCMAKE_PREFIX_PATH="$PWD/deb/usr" \
    -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DWITH_ARCHIVES=ON
}

# A static weft by clang, installed by its parent, whose own users have g++.
subfolder() {
  build_and_run "$here" parent clang++-19 -DWEFT_SOURCE="$root" -DWITH_CUDA="$with_cuda"
  grep -q "not optimised" parent.log || fail "a parent with no build type was not told of its cost"
  install_and_move parent "parent prefix"
  rm -r parent
  build_and_run "$here/downstream" downstream g++ -DCMAKE_PREFIX_PATH="$PWD/parent prefix" \
    -DWITH_CUDA="$with_cuda"
  run_with_pkg_config "parent prefix" g++ "$here/main.cpp" "$(find downstream -name scale.cpp.o)"
}

# Commits the files as they are now to the new repository $1, under the tag `release`. The checkout's
# own history may be shallow, behind its files, or missing.
snapshot() (
  # shellcheck disable=SC2046 # A git hook sets these, to the checkout's repository.
  unset $(git rev-parse --local-env-vars)
  export GIT_CONFIG_GLOBAL=/dev/null GIT_DIR=$1
  git init --quiet --bare
  git -C "$root" --work-tree=. add --all
  git -C "$root" --work-tree=. -c user.name=weft -c user.email= commit --quiet --message Snapshot
  git tag release
)

# A shared weft by g++, on the portable pack, of which its parent installs nothing.
fetched() {
  snapshot "$PWD/weft.git"
  build_and_run "$here" "a parent" g++ -DWEFT_URL="file://$PWD/weft.git" -DWITH_CUDA="$with_cuda" \
    -DWITH_MPI="$with_mpi" -DBUILD_SHARED_LIBS=ON -DWEFT_USE_VC=OFF -DWEFT_INSTALL=OFF \
    -DWITH_ARCHIVES=ON -DWITH_DISPATCH="$with_dispatch"
  install_and_move "a parent" prefix
  [[ $(find prefix ! -type d) == prefix/bin/user ]] || fail "WEFT_INSTALL=OFF installed weft's files"
}

ways=("$@")
[[ $# -gt 0 ]] || ways=(installed subfolder fetched)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
jobs=()
for way in "${ways[@]}"; do
  mkdir "$scratch/$way"
  (
    cd "$scratch/$way"
    set -x
    case $way in
      installed) installed ;;
      subfolder) subfolder ;;
      fetched) fetched ;;
      *) fail "'$way' is not installed, subfolder or fetched" ;;
    esac
  ) &>"$scratch/$way.log" &
  jobs+=($!)
done

status=0
for index in "${!ways[@]}"; do
  if wait "${jobs[index]}"; then
    echo "ok: ${ways[index]}"
  else
    cat "$scratch/${ways[index]}.log" >&2
    echo "FAILED: ${ways[index]}" >&2
    status=1
  fi
done
exit $status
