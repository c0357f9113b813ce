"""Derives the constants and polynomials of kernels/math and writes their two headers.

Needs mpmath and clang-format-19:  python3 tools/coefficients/generate.py
"""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from minimax import Function, Real, Sample, fit, fit_ratio, largest_error, sample, times
from mpmath import mp

mp.prec = 256

MATH_DIRECTORY = Path(__file__).resolve().parents[2] / "kernels" / "math"
NOTICE = "// Written by tools/coefficients/generate.py: edit that, not this."


def round_to_bits(x: Real, bits: int) -> Real:
    """Return the nearest number with that many significant bits."""
    with mp.workprec(bits):
        return +x


@dataclass(frozen=True)
class Format:
    """A floating-point type of C++."""

    digits: int
    suffix: str

    def literal(self, x: Real) -> str:
        """Return the nearest value as an exact C++ literal."""
        mantissa, exponent = float(round_to_bits(x, self.digits)).hex().split("p")
        return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"


FLOAT = Format(24, "F")
DOUBLE = Format(53, "")


@dataclass(frozen=True)
class Series:
    """A polynomial to fit. `weight` turns its error into the relative error of its user."""

    name: str
    meaning: str
    function: Function
    weight: Function
    interval: Callable[[Format], tuple[Real, Real]]
    terms: dict[Format, int]


def atanh_excess(z: Real) -> Real:
    """Return (2 atanh(s) - 2 s) / s^3, where z = s^2."""
    return 2 * odd_excess(mp.atanh)(z)


def odd_excess(function: Function) -> Function:
    """Return z -> (function(s) - s) / s^3, where z = s^2."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def exp_excess(r: Real) -> Real:
    """Return (e^r - 1 - r) / r^2."""
    return (mp.expm1(r) - r) / r**2


def exp2_excess(r: Real) -> Real:
    """Return (2^r - 1) / r."""
    return (2**r - 1) / r


def quantile_ratio(depth: Real) -> Real:
    """Return sqrt(2) erfinv(c) / c, where depth = -log(1 - c^2)."""
    c = mp.sqrt(-mp.expm1(-depth))
    return mp.sqrt(2) * mp.erfinv(c) / c


def erfc_excess(u: Real) -> Real:
    """Return ((1 + 2 a) e^(a^2) erfc(a) - 1) / u, where u = a / (a + 3)."""
    a = 3 * u / (1 - u)
    return ((1 + 2 * a) * mp.exp(a**2) * mp.erfc(a) - 1) / u


def stirling_ratio(z: Real) -> Real:
    """Return x times what Stirling's formula leaves out of lgamma(x), where z = 1 / x^2."""
    x = 1 / mp.sqrt(z)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def digamma_shortfall(z: Real) -> Real:
    """Return (log(x) - 1 / (2 x) - digamma(x)) / z, where z = 1 / x^2."""
    x = 1 / mp.sqrt(z)
    return (mp.log(x) - 1 / (2 * x) - mp.digamma(x)) / z


# The reductions round their quotients, so a reduced argument can overshoot a little.
HALF_LN2 = mp.ln2 / 2 + 0.0001
QUARTER_PI = mp.pi / 4 + 0.01
LOG_RATIO = (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1) + 0.00001
DIGAMMA_ROOT = mp.findroot(mp.digamma, 1.5)

SERIES = [
    Series(
        "exp_series",
        "e^x = 1 + x + x^2 P(x), for |x| <= ln(2) / 2.",
        exp_excess,
        lambda r: r**2 / mp.exp(r),
        lambda _: (-HALF_LN2, HALF_LN2),
        {FLOAT: 5, DOUBLE: 10},
    ),
    Series(
        "expm1_series",
        "e^x - 1 = x + x^2 P(x), for |x| <= ln(2) / 2.",
        exp_excess,
        lambda r: r**2 / mp.expm1(r),
        lambda _: (-HALF_LN2, HALF_LN2),
        {FLOAT: 5, DOUBLE: 11},
    ),
    Series(
        "exp2_series",
        "2^x = 1 + x P(x), for |x| <= 1/2.",
        exp2_excess,
        lambda r: r / 2**r,
        lambda _: (-mp.mpf(0.5), mp.mpf(0.5)),
        {FLOAT: 6, DOUBLE: 11},
    ),
    Series(
        "short_exp2_series",
        "As `exp2_series` with a term less, for a result that damps its error.",
        exp2_excess,
        lambda r: r / 2**r,
        lambda _: (-mp.mpf(0.5), mp.mpf(0.5)),
        {FLOAT: 5, DOUBLE: 10},
    ),
    Series(
        "log_series",
        "2 atanh(s) = 2 s + s^3 P(s^2), for |s| <= 3 - sqrt(8).",
        atanh_excess,
        lambda z: z / 2,
        lambda _: (mp.zero, LOG_RATIO**2),
        {FLOAT: 3, DOUBLE: 7},
    ),
    Series(
        "wide_log_series",
        "As `log_series`, for |s| <= 1/3.",
        atanh_excess,
        lambda z: z / 2,
        lambda _: (mp.zero, mp.one / 9),
        {FLOAT: 4, DOUBLE: 10},
    ),
    Series(
        "precise_log_series",
        "2 atanh(s) = 2 s + 2 s^3 / 3 + s^5 P(s^2), for |s| <= 3 - sqrt(8).",
        lambda z: (atanh_excess(z) - mp.mpf(2) / 3) / z,
        lambda z: z**2 / 2,
        lambda _: (mp.zero, LOG_RATIO**2),
        {DOUBLE: 8},
    ),
    Series(
        "sin_series",
        "sin(r) = r + r^3 P(r^2), for |r| <= pi / 4.",
        odd_excess(mp.sin),
        lambda z: z / mp.sinc(mp.sqrt(z)),
        lambda _: (mp.zero, QUARTER_PI**2),
        {FLOAT: 3, DOUBLE: 6},
    ),
    Series(
        "cos_series",
        "cos(r) = 1 - r^2 / 2 + r^4 P(r^2), for |r| <= pi / 4.",
        lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
        lambda z: z**2 / mp.cos(mp.sqrt(z)),
        lambda _: (mp.zero, QUARTER_PI**2),
        {FLOAT: 3, DOUBLE: 6},
    ),
    Series(
        "asin_series",
        "asin(s) = s + s^3 P(s^2), for |s| <= 1/2.",
        odd_excess(mp.asin),
        lambda z: z,
        lambda _: (mp.zero, mp.mpf(0.25)),
        {FLOAT: 5, DOUBLE: 12},
    ),
    Series(
        "atan_series",
        "atan(t) = t + t^3 P(t^2), for |t| <= 9/16.",
        odd_excess(mp.atan),
        lambda z: z,
        lambda _: (mp.zero, (mp.mpf(9) / 16) ** 2),
        {FLOAT: 6, DOUBLE: 13},
    ),
    Series(
        "tanh_series",
        "tanh(r) = r + r^3 P(r^2), for |r| <= ln(2) / 4.",
        odd_excess(mp.tanh),
        lambda z: z,
        lambda _: (mp.zero, (HALF_LN2 / 2) ** 2),
        {FLOAT: 2, DOUBLE: 6},
    ),
    Series(
        "erf_series",
        "erf(a) = a + a P(a^2), for |a| <= 1.",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)),
        lambda _: (mp.zero, mp.one),
        {FLOAT: 7, DOUBLE: 12},
    ),
    Series(
        "log_erfc_series",
        "erf(1 + x) = 1 - e^P(x), for x from 0 to 3 in float and to 5 in double.",
        lambda t: mp.log(mp.erfc(1 + t)),
        lambda t: mp.erfc(1 + t) + 1e-14,  # The floor keeps the far end from drifting.
        lambda form: (mp.zero, mp.mpf(3 if form == FLOAT else 5)),
        {FLOAT: 7, DOUBLE: 18},
    ),
    Series(
        "erfc_series",
        "(1 + 2 a) e^(a^2) erfc(a) = 1 + u P(u - 1/2), for u = a / (a + 3) and a <= 11; double 28.",
        lambda x: erfc_excess(x + 0.5),
        lambda x: x + 0.6,
        lambda form: (-mp.mpf(0.5), (mp.mpf(11) / 14 if form == FLOAT else mp.mpf(28) / 31) - 0.5),
        {FLOAT: 11, DOUBLE: 24},
    ),
    Series(
        "cbrt_series",
        "cbrt(1 + x) = P(x) to a third of the digits, for 1 + x from sqrt(1/2) to sqrt(2).",
        lambda f: mp.cbrt(1 + f),
        lambda f: 1 / mp.cbrt(1 + f),
        lambda _: (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1),
        {FLOAT: 3, DOUBLE: 6},
    ),
    Series(
        "lgamma_series",
        "lgamma(2 + x) = digamma(2) x + x^2 P(x), for |x| <= 1/2.",
        lambda t: (mp.loggamma(2 + t) - mp.digamma(2) * t) / t**2,
        lambda t: 4 * abs(t) + 0.01,
        lambda _: (-mp.mpf(0.5), mp.mpf(0.5)),
        {FLOAT: 8, DOUBLE: 18},
    ),
    Series(
        "stirling_series",
        "lgamma(y) = (y - 1/2) log(y) - y + log(2 pi) / 2 + P(1 / y^2) / y, for y >= 5/2.",
        stirling_ratio,
        lambda z: 1 / stirling_ratio(z),
        lambda _: (mp.zero, mp.mpf(4) / 25),
        {FLOAT: 4, DOUBLE: 14},
    ),
    Series(
        "digamma_series",
        "y digamma(y) = (y - root) (1 + P(y - 3/2)), for y from 1/2 to 5/2.",
        lambda x: (x + 1.5) * mp.digamma(x + 1.5) / (x + 1.5 - DIGAMMA_ROOT) - 1,
        lambda _: mp.one,
        lambda _: (-mp.one, mp.one),
        {FLOAT: 11, DOUBLE: 24},
    ),
    Series(
        "digamma_tail_series",
        "digamma(y) = log(y) - 1 / (2 y) - P(1 / y^2) / y^2, for y >= 5/2.",
        digamma_shortfall,
        lambda z: 2 * z + 0.001,
        lambda _: (mp.zero, mp.mpf(4) / 25),
        {FLOAT: 4, DOUBLE: 12},
    ),
    Series(
        "normal_tail_series",
        "sqrt(2) erfinv(c) = c P(sqrt(d) - 4.5), for d = -log(1 - c^2) in [8, 22]; double to 44.",
        lambda x: quantile_ratio((x + 4.5) ** 2),
        lambda x: 1 / (mp.sqrt(2) * (x + 4.3)),
        lambda form: (mp.sqrt(8) - 4.5, mp.sqrt(22 if form == FLOAT else 44) - 4.5),
        {FLOAT: 8, DOUBLE: 29},
    ),
]


def horner_call(series: Series, form: Format) -> str:
    """Return the statement that evaluates `series`, under a comment with its error."""
    grid = sample(series.function, series.weight, *series.interval(form))
    coefficients = [round_to_bits(c, form.digits) for c in fit(grid, series.terms[form])]
    bits = float(mp.log(largest_error(grid, coefficients), 2))
    literals = ", ".join(form.literal(c) for c in coefficients)
    return f"// Relative error 2^{bits:.1f}.\nreturn horner(x, {literals});"


def series_function(series: Series) -> str:
    """Return the C++ function of one series."""
    body = horner_call(series, DOUBLE)
    if FLOAT in series.terms:
        body = (
            f"if constexpr (is_single<V>) {{\n{horner_call(series, FLOAT)}\n}} else {{\n{body}\n}}"
        )
    concept = "float_lanes" if FLOAT in series.terms else "double_lanes"
    signature = f"template <{concept} V>\nWEFT_INLINE V {series.name}(V x)"
    return f"/// {series.meaning}\n{signature} {{\n{body}\n}}\n"


def normal_ratio_function() -> str:
    """Return the C++ function for all but the far tails of the normal quantile."""
    # The error oscillates evenly in the logarithm of the argument, so the nodes are laid out there.
    depths = sample(quantile_ratio, lambda _: mp.one, mp.zero, mp.mpf(8))
    grid = [Sample(mp.exp(-point.x / 2), point.value, 1 / point.value) for point in depths]
    bodies = []
    for form, terms in ((FLOAT, 7), (DOUBLE, 14)):
        above, below = ([round_to_bits(c, form.digits) for c in p] for p in fit_ratio(grid, terms))
        bits = float(mp.log(largest_error(times(grid, below), above), 2))
        calls = (f"horner(x, {', '.join(form.literal(c) for c in p)})" for p in (above, below))
        bodies.append(f"// Relative error 2^{bits:.1f}.\nreturn {' / '.join(calls)};")
    return (
        "/// sqrt(2) erfinv(c) = c P(x), for x = sqrt(1 - c^2) from e^-4 to 1. This P is a ratio.\n"
        "template <float_lanes V>\nWEFT_INLINE V normal_ratio(V x) {\n"
        f"if constexpr (is_single<V>) {{\n{bodies[0]}\n}} else {{\n{bodies[1]}\n}}\n}}\n"
    )


def pieces(x: Real, widths: list[int]) -> list[Real]:
    """Return numbers with those counts of significant bits, whose sum approximates `x`."""
    result: list[Real] = []
    for width in widths:
        result.append(round_to_bits(x - sum(result), width))
    return result


def split_constant(name: str, meaning: str, x: Real, widths: dict[Format, list[int]]) -> str:
    """Return C++ constants `name_0`, `name_1`, ... that add up to `x`."""
    columns = [[form.literal(p) for p in pieces(x, bits)] for form, bits in widths.items()]
    lines = [f"/// {meaning}"]
    for i, literals in enumerate(zip(*columns, strict=True)):
        if FLOAT in widths:
            lines.append("template <std::floating_point T>")
            lines.append(f"inline constexpr T {name}_{i} = by_type<T>({', '.join(literals)});")
        else:
            lines.append(f"inline constexpr double {name}_{i} = {literals[0]};")
    return "\n".join(lines) + "\n"


def plain_constant(name: str, meaning: str, x: Real) -> str:
    """Return a C++ constant for which the precision of a double is enough."""
    return f"/// {meaning}\ninline constexpr double {name} = {DOUBLE.literal(x)};\n"


def two_over_pi_function() -> str:
    """Return the C++ function that holds enough bits of 2 / pi for the largest double."""
    count = 20
    with mp.workprec(64 * count + 64):
        bits = int(mp.ldexp(2 / mp.pi, 64 * (count - 1)))
    words = ", ".join(f"0x{(bits >> 64 * i) % 2**64:016x}" for i in reversed(range(count)))
    return (
        "/// Word `i` of 2 / pi in binary; word 0 is the integer part.\n"
        "WEFT_INLINE std::uint64_t two_over_pi_word(int i) {\n"
        f"static constexpr std::uint64_t words[] = {{{words}}};\nreturn words[i];\n}}\n"
    )


def constants() -> list[str]:
    """Return the declarations of constants.hpp."""
    times_exponent = {FLOAT: [15, 24], DOUBLE: [41, 53]}
    times_half = {FLOAT: [12, 24], DOUBLE: [26, 53]}
    exact_exponent = "; the first piece times an exponent is exact."
    exact_half = "; the first piece times an `upper_half` is exact."
    full = {FLOAT: [24] * 3, DOUBLE: [53] * 3}
    return [
        split_constant("ln2", "ln(2)" + exact_exponent, mp.ln2, times_exponent),
        split_constant("log10_2", "log10(2)" + exact_exponent, mp.log10(2), times_exponent),
        split_constant("log2_e", "log2(e)" + exact_half, 1 / mp.ln2, times_half),
        split_constant("log10_e", "log10(e)" + exact_half, 1 / mp.ln10, times_half),
        split_constant("two_thirds", "2 / 3.", mp.mpf(2) / 3, {DOUBLE: [53, 53]}),
        plain_constant("cbrt_two", "cbrt(2).", mp.cbrt(2)),
        plain_constant("digamma_of_two", "digamma(2).", mp.digamma(2)),
        plain_constant("stirling_offset", "(log(2 pi) - 1) / 2.", (mp.log(2 * mp.pi) - 1) / 2),
        split_constant(
            "digamma_root",
            "The positive root of digamma.",
            DIGAMMA_ROOT,
            {FLOAT: [24, 24], DOUBLE: [53, 53]},
        ),
        split_constant("half_pi", "pi / 2, in pieces of full precision.", mp.pi / 2, full),
        split_constant(
            "short_half_pi",
            "pi / 2; the first three pieces times an integer below 2^20 are exact.",
            mp.pi / 2,
            {DOUBLE: [33, 33, 33, 53]},
        ),
        "/// pi / 4 in units of 2^-64.\ninline constexpr std::uint64_t quarter_pi_bits = "
        f"{int(mp.nint(mp.ldexp(mp.pi, 62))):#x};\n",
        two_over_pi_function(),
    ]


def write_header(name: str, summary: str, includes: list[str], declarations: list[str]) -> None:
    """Write and format one header of kernels/math."""
    path = MATH_DIRECTORY / name
    lines = [f"// {summary}", NOTICE, "#pragma once\n", *(f"#include <{i}>" for i in includes)]
    lines += ["\nnamespace weft::detail::math {\n", *declarations]
    path.write_text("\n".join([*lines, "}  // namespace weft::detail::math\n"]))
    subprocess.run(["clang-format-19", "-i", str(path)], check=True)


def main() -> None:
    """Write both headers."""
    write_header(
        "constants.hpp",
        "Constants to more than working precision, each as pieces that add up to it.",
        ["concepts", "cstdint", "weft/kernels/math/format.hpp"],
        constants(),
    )
    write_header(
        "series.hpp",
        "Minimax polynomials. Each function is the P of the identity above it.",
        ["weft/kernels/math/format.hpp", "weft/kernels/math/polynomial.hpp"],
        [*(series_function(series) for series in SERIES), normal_ratio_function()],
    )


if __name__ == "__main__":
    main()
