#!/usr/bin/env bash
# carry_headers.sh FOLDER makes a prefix that has doctest and the parts of Boost that weft includes,
# for building on a machine without them.
set -euo pipefail

prefix=$1
rm -rf "$prefix"
mkdir -p "$prefix"/include/{boost,doctest} "$prefix/cmake"

# Whole libraries, since another compiler includes other headers of each.
printf '#include <%s>\n' boost/hana.hpp boost/container/small_vector.hpp doctest/doctest.h |
  "${CXX:-c++}" -std=c++20 -M -x c++ - | grep -oE '[^ ]*/(boost|doctest)/[^/ ]+' | sort -u |
  while read -r part; do
    cp -rL "$part" "$prefix/include/$(basename "$(dirname "$part")")"
  done

# package NAME TARGET
package() {
  cat >"$prefix/cmake/$1Config.cmake" <<EOF
if(NOT TARGET $2)
  add_library($2 INTERFACE IMPORTED)
  target_include_directories($2 INTERFACE "\${CMAKE_CURRENT_LIST_DIR}/../include")
endif()
EOF
  echo 'set(PACKAGE_VERSION_COMPATIBLE TRUE)' >"$prefix/cmake/$1ConfigVersion.cmake"
}

package Boost Boost::headers
package doctest doctest::doctest
echo "dev: copy $prefix ($(du -sh "$prefix" | cut -f1)) along with the sources" >&2
