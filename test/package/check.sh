#!/usr/bin/env bash
# Builds and runs a user's project against an installation that was moved, and against the sources.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# build SOURCE FOLDER FLAGS...
build() {
  cmake -G Ninja -S "$1" -B "$2" "${@:3}"
  cmake --build "$2"
}

build "$root" library -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_doctest=ON --no-warn-unused-cli
cmake --install library --prefix "$scratch/prefix" >/dev/null
mv prefix "moved prefix"
rm -r library
if grep -rF -e "$root" -e "$scratch" --include '*.cmake' "moved prefix"; then
  echo "the installed package refers to where it was built" >&2
  exit 1
fi

build "$root/test/package" installed -DCMAKE_PREFIX_PATH="$scratch/moved prefix"
installed/user
if [[ -e installed/gpu_user ]]; then installed/gpu_user; fi

build "$root/test/package" subfolder -DWEFT_SOURCE="$root" -DWEFT_USE_VC=OFF -DBUILD_SHARED_LIBS=ON
subfolder/user
echo "weft works installed and as a subfolder"
