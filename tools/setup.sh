# shellcheck shell=bash disable=SC2034,SC2154
# Finds and installs what the build needs. Sourced by ./dev, check.sh and .ci/run, which set `root`.

# Needs go by their Debian names on every system.
library_packages=(g++ cmake ninja-build libboost-dev)
[[ $(uname -m) == x86_64 ]] && library_packages+=(vc-dev)
# The library has slower stand-ins for these.
faster_packages=(libhwy-dev libopenblas-dev)
archive_packages=(libzip-dev nlohmann-json3-dev)
test_packages=("${library_packages[@]}" "${faster_packages[@]}" "${archive_packages[@]}" doctest-dev
  libmpfr-dev python3-venv)
bench_packages=("${library_packages[@]}" "${faster_packages[@]}" libbenchmark-dev libeigen3-dev
  libxtensor-dev libxsimd-dev)
mpi_packages=(libopenmpi-dev openmpi-bin)
interop_packages=(libeigen3-dev libopenblas-dev)
neon_packages=(g++-aarch64-linux-gnu qemu-user)
clang_packages=(clang-19 libomp-19-dev libclang-rt-19-dev)
packaging_packages=("${library_packages[@]}" "${faster_packages[@]}" "${clang_packages[@]}"
  "${archive_packages[@]}" "${mpi_packages[@]}" git pkgconf qemu-user)
# From version 22, clang-tidy passes over system headers, which makes it five times as fast.
lint_packages=("${clang_packages[@]}" clang-22 clang-format-19 clang-tidy-22 git python3-venv
  shellcheck)

say() { echo "dev: $*" >&2; }

fail() {
  say "$*"
  exit 1
}

cores() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

# Runs a command whose malloc uses huge pages, which spares compilers most of their page faults.
on_huge_pages() { GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"; }

has_command() { command -v "$1" >/dev/null; }

# Whether this CPU has the four parts of AVX-512 that weft uses.
has_avx512() {
  [[ $("${CXX:-c++}" -march=native -dM -E -x c++ /dev/null | grep -cE '__AVX512(F|BW|DQ|VL)__') == 4 ]]
}

# has_header HEADER [COMPILER]. Looks where the compiler does, and under CMAKE_PREFIX_PATH.
has_header() {
  local prefixes=${CMAKE_PREFIX_PATH:-}
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
    CPATH="${CPATH:-}:${prefixes//://include:}/include" "${2:-${CXX:-c++}}" -E -x c++ - &>/dev/null
}

# Prints the first python3 on the PATH that has all the modules in $1.
python_with() {
  local python
  while read -r python; do
    if "$python" -c "import $1" &>/dev/null; then
      echo "$python"
      return
    fi
  done <<<"$(type -aP python3)"
  return 1
}

# Whether the machine has what a Debian package provides, however it got there.
provided() {
  case $1 in
    g++) has_command "${CXX:-c++}" ;;
    g++-aarch64-linux-gnu) has_command aarch64-linux-gnu-g++ ;;
    qemu-user) has_command qemu-aarch64 ;;
    libopenmpi-dev) has_header mpi.h mpicxx ;;
    openmpi-bin) has_command mpiexec ;;
    ninja-build) has_command ninja ;;
    libboost-dev) has_header boost/hana.hpp ;;
    vc-dev) has_header Vc/vector.h ;;
    doctest-dev) has_header doctest/doctest.h ;;
    libmpfr-dev) has_header mpfr.h ;;
    libbenchmark-dev) has_header benchmark/benchmark.h ;;
    libeigen3-dev) has_header eigen3/Eigen/Core ;;
    libzip-dev) has_header zip.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    libhwy-dev) has_header hwy/contrib/sort/vqsort.h ;;
    libopenblas-dev) has_header openblas_config.h || has_header openblas/openblas_config.h ;;
    libxtensor-dev) has_header xtensor/xtensor.hpp || has_header xtensor.hpp ;;
    libxsimd-dev) has_header xsimd/xsimd.hpp ;;
    # Its versions exclude each other, and cmake/openmp.cmake takes any.
    libomp-19-dev) has_header omp.h clang++-19 || compgen -G '/usr/lib/llvm-*/lib/libomp.so' >/dev/null ;;
    libclang-rt-19-dev) has_header sanitizer/asan_interface.h clang++-19 ;;
    python3-venv) python_with ensurepip,venv >/dev/null ;;
    *) has_command "$1" ;;
  esac
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  if [[ $EUID -ne 0 ]]; then
    has_command sudo || fail "as root, run: apt-get update && apt-get install $*"
    apt=(sudo "${apt[@]}")
  fi
  say "installing $*"
  # One dead source fails the update, although the others may have all that is needed.
  "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists as they are"
  # What the user has, such as another version of Boost, is never removed to make room.
  "${apt[@]}" install -y --no-install-recommends --no-remove "$@" >/dev/null ||
    fail "could not install: $*"
}

# python_tools NAME PIP_ARGUMENTS... Keeps build/venv-NAME filled with those Python packages.
python_tools() {
  local venv=$root/build/venv-$1
  shift
  if [[ ! -x $venv/bin/pip ]]; then
    say "installing Python packages into $venv: $*"
    "$(python_with ensurepip,venv)" -m venv --clear "$venv"
  fi
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 ||
    fail "could not install into $venv: $*"
}

# conda_install FOLDER PACKAGES... Fills FOLDER with those packages of conda-forge, unless that is
# done. Returns 1 if there is no conda, or if it fails.
conda_install() {
  local folder=$1 conda
  shift
  [[ -f $folder/.complete && $(<"$folder/.complete") == "$*" ]] && return
  for conda in micromamba mamba conda; do
    has_command "$conda" || continue
    rm -rf "$folder"
    say "installing into $folder, from conda-forge: $*"
    "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
      "$@" >&2 || return 1
    echo "$*" >"$folder/.complete"
    return
  done
  return 1
}

# Fills build/models with a Python that can run models from Hugging Face.
require_transformers() {
  conda_install "$root/build/models" python 'numpy>=2' 'pytorch-cpu>=2.4' transformers && return
  say "transformers comes from conda-forge, through micromamba, mamba or conda"
  return 1
}

cmake_is_recent() {
  [[ $(cmake --version) =~ ([0-9]+)\.([0-9]+) ]] &&
    ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 325))
}

# Ubuntu 22.04's CMake is too old, so there the build gets one of its own.
require_recent_cmake() {
  cmake_is_recent && return
  has_command apt-get || fail "missing: CMake 3.25 or later"
  provided python3-venv || apt_install python3-venv
  python_tools cmake 'cmake>=3.25,<4'
  PATH=$root/build/venv-cmake/bin:$PATH
}

# Whether weft has stand-ins for all these packages, as the portable pack is for Vc.
are_optional() {
  local package
  for package in "$@"; do
    [[ " vc-dev ${faster_packages[*]} " == *" $package "* ]] || return 1
  done
}

# require PACKAGES... Installs those that are missing, or names them where there is no apt.
require() {
  local package missing=()
  # Headers are looked for with the compiler, so without one any Boost would seem to be missing.
  if [[ " $* " == *" g++ "* ]] && has_command apt-get && ! provided g++; then apt_install g++; fi
  for package in "$@"; do
    [[ " ${missing[*]-} " == *" $package "* ]] || provided "$package" || missing+=("$package")
  done
  if [[ -n ${missing[*]-} ]]; then
    if has_command apt-get; then
      apt_install "${missing[@]}"
    elif ! are_optional "${missing[@]}"; then
      fail "missing, by their Debian names: ${missing[*]}"
    fi
  fi
  require_recent_cmake
}

# require_for_tests [PACKAGES...] NumPy and SciPy come from PyPI, since Debian's SciPy depends on
# one version of Boost.
require_for_tests() {
  require "${test_packages[@]}" "$@"
  python_tools test -r "$root/test/requirements.txt"
}

# Configures a preset, and reports on it the first time only. The tests' Python is found anew.
configure() {
  if [[ -f $root/build/$1/build.ninja ]]; then
    cmake -S "$root" --preset "$1" -UPYTHON_WITH_NUMPY >/dev/null
  else
    cmake -S "$root" --preset "$1" >&2
  fi
}

# build PRESET TARGETS... Reports on standard error, so that a program's output can be piped alone.
build() {
  configure "$1" &&
    on_huge_pages cmake --build "$root/build/$1" --target "${@:2}" \
      --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}" >&2
}

# Runs a command under a heading that has the time so far.
step() {
  printf '\n== [%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
  "$@"
}
