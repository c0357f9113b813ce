// Flags that would break NaN and infinity.
#ifdef FAIL_FAST_MATH
// error: IEEE arithmetic.*WEFT_ALLOW_FAST_MATH
// flags: -ffast-math
// max-lines: 20
#else
// twin-flags: -ffast-math -DWEFT_ALLOW_FAST_MATH
#endif

#ifdef FAIL_FINITE_MATH_ONLY
// error: IEEE arithmetic.*WEFT_ALLOW_FAST_MATH
// flags: -ffinite-math-only
#else
// twin-flags: -fno-math-errno
#endif

#include <weft/weft.hpp>
