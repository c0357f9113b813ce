// Minimax polynomials. Each function is the P of the identity above it.
// Written by tools/coefficients/generate.py: edit that, not this.
#pragma once

#include <weft/kernels/math/format.hpp>
#include <weft/kernels/math/polynomial.hpp>

namespace weft::detail::math {

/// e^x = 1 + x + x^2 P(x), for |x| <= ln(2) / 2.
template <float_lanes V>
WEFT_INLINE V exp_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-28.0.
    return horner(x, 0x1.fffffcp-2F, 0x1.555492p-3F, 0x1.5558f2p-5F, 0x1.1239fep-7F,
                  0x1.6a2404p-10F);
  } else {
    // Relative error 2^-56.4.
    return horner(x, 0x1.000000000000ap-1, 0x1.55555555554fap-3, 0x1.555555555085fp-5,
                  0x1.1111111127c77p-7, 0x1.6c16c1843108ep-10, 0x1.a01a012a34c6fp-13,
                  0x1.a01999f865de3p-16, 0x1.71df25803510fp-19, 0x1.28ad862b3cfe7p-22,
                  0x1.ad7f58ea26f5ap-26);
  }
}

/// e^x - 1 = x + x^2 P(x), for |x| <= ln(2) / 2.
template <float_lanes V>
WEFT_INLINE V expm1_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-25.8.
    return horner(x, 0x1.fffffep-2F, 0x1.5554bp-3F, 0x1.555674p-5F, 0x1.12279p-7F, 0x1.6bebfcp-10F);
  } else {
    // Relative error 2^-60.0.
    return horner(x, 0x1p-1, 0x1.5555555555559p-3, 0x1.555555555553fp-5, 0x1.111111110f6dp-7,
                  0x1.6c16c16c1f0d6p-10, 0x1.a01a01afd85d5p-13, 0x1.a01a017bafac5p-16,
                  0x1.71ddf8723696fp-19, 0x1.27e5365110454p-22, 0x1.af5e8ccea83bp-26,
                  0x1.1ee86039de0a6p-29);
  }
}

/// 2^x = 1 + x P(x), for |x| <= 1/2.
template <float_lanes V>
WEFT_INLINE V exp2_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-25.9.
    return horner(x, 0x1.62e43p-1F, 0x1.ebfbdcp-3F, 0x1.c6aee8p-5F, 0x1.3b2d4cp-7F, 0x1.5f3e52p-10F,
                  0x1.41fbccp-13F);
  } else {
    // Relative error 2^-55.0.
    return horner(x, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d7049fe8p-5,
                  0x1.3b2ab6fba011ap-7, 0x1.5d87fe78cd6a6p-10, 0x1.4309130ed8a73p-13,
                  0x1.ffcbfba98cb72p-17, 0x1.62bfc79da796bp-20, 0x1.b5267cc922583p-24,
                  0x1.e61b4efc31946p-28, 0x1.e79bd6541c971p-32);
  }
}

/// As `exp2_series` with a term less, for a result that damps its error.
template <float_lanes V>
WEFT_INLINE V short_exp2_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-23.1.
    return horner(x, 0x1.62e42ap-1F, 0x1.ebf9bcp-3F, 0x1.c6b752p-5F, 0x1.3cea86p-7F,
                  0x1.5bba1cp-10F);
  } else {
    // Relative error 2^-52.0.
    return horner(x, 0x1.62e42fefa3a12p-1, 0x1.ebfbdff82c431p-3, 0x1.c6b08d703e17dp-5,
                  0x1.3b2ab6fbd6d8fp-7, 0x1.5d87fe9b8eeadp-10, 0x1.4309126bee581p-13,
                  0x1.ffcb58ca2137ap-17, 0x1.62c147c4d9f15p-20, 0x1.b671b31a37108p-24,
                  0x1.e3a8dc9641177p-28);
  }
}

/// 2 atanh(s) = 2 s + s^3 P(s^2), for |s| <= 3 - sqrt(8).
template <float_lanes V>
WEFT_INLINE V log_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-30.1.
    return horner(x, 0x1.55557ap-1F, 0x1.995eb6p-2F, 0x1.31e35ap-2F);
  } else {
    // Relative error 2^-58.9.
    return horner(x, 0x1.5555555555592p-1, 0x1.999999997fd6dp-2, 0x1.24924941f5932p-2,
                  0x1.c71c520587001p-3, 0x1.74663fbdf5c9ep-3, 0x1.39a1a404a5879p-3,
                  0x1.2f0653b37ce3bp-3);
  }
}

/// As `log_series`, for |s| <= 1/3.
template <float_lanes V>
WEFT_INLINE V wide_log_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-27.6.
    return horner(x, 0x1.5555p-1F, 0x1.99d27cp-2F, 0x1.1eb612p-2F, 0x1.1ef86cp-2F);
  } else {
    // Relative error 2^-58.0.
    return horner(x, 0x1.5555555555535p-1, 0x1.99999999a083fp-2, 0x1.2492492085791p-2,
                  0x1.c71c741f8cebdp-3, 0x1.745cb39b3d621p-3, 0x1.3b1de328bb05cp-3,
                  0x1.1067685ae08c5p-3, 0x1.efdd870122063p-4, 0x1.559c3feb46daap-4,
                  0x1.5c8a6534f501ap-3);
  }
}

/// 2 atanh(s) = 2 s + 2 s^3 / 3 + s^5 P(s^2), for |s| <= 3 - sqrt(8).
template <double_lanes V>
WEFT_INLINE V precise_log_series(V x) {
  // Relative error 2^-66.3.
  return horner(x, 0x1.9999999999996p-2, 0x1.2492492493036p-2, 0x1.c71c71c58041cp-3,
                0x1.745d18326542dp-3, 0x1.3b1362b121208p-3, 0x1.1120b65d5fdccp-3,
                0x1.de335312b40e4p-4, 0x1.eb121690b1857p-4);
}

/// sin(r) = r + r^3 P(r^2), for |r| <= pi / 4.
template <float_lanes V>
WEFT_INLINE V sin_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-27.6.
    return horner(x, -0x1.555544p-3F, 0x1.1106b8p-7F, -0x1.99171ap-13F);
  } else {
    // Relative error 2^-56.6.
    return horner(x, -0x1.5555555555546p-3, 0x1.111111110f464p-7, -0x1.a01a019b8d819p-13,
                  0x1.71de35041ca2bp-19, -0x1.ae5e0afa5629dp-26, 0x1.5d785ba659fc5p-33);
  }
}

/// cos(r) = 1 - r^2 / 2 + r^4 P(r^2), for |r| <= pi / 4.
template <float_lanes V>
WEFT_INLINE V cos_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-29.9.
    return horner(x, 0x1.55554ap-5F, -0x1.6c0ba6p-10F, 0x1.99c2aep-16F);
  } else {
    // Relative error 2^-61.6.
    return horner(x, 0x1.5555555555549p-5, -0x1.6c16c16c14baap-10, 0x1.a01a019c21438p-16,
                  -0x1.27e4f7a24704p-22, 0x1.1ee9a5db761adp-29, -0x1.8f8a85bed9081p-37);
  }
}

/// asin(s) = s + s^3 P(s^2), for |s| <= 1/2.
template <float_lanes V>
WEFT_INLINE V asin_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-27.3.
    return horner(x, 0x1.5555cap-3F, 0x1.33014ep-4F, 0x1.748c5cp-5F, 0x1.8ba2a6p-6F,
                  0x1.59da84p-5F);
  } else {
    // Relative error 2^-55.8.
    return horner(x, 0x1.5555555555387p-3, 0x1.333333336f8c9p-4, 0x1.6db6db41d1c6dp-5,
                  0x1.f1c72c6ddc68bp-6, 0x1.6e89ef6e9bdf6p-6, 0x1.1c6c2850874d6p-6,
                  0x1.c6f873e56f05fp-7, 0x1.8ee4df736c84bp-7, 0x1.aab1f78065efp-8,
                  0x1.40b2ec1e66f8bp-6, -0x1.0af64c931e7fcp-6, 0x1.05cecdc60cff8p-5);
  }
}

/// atan(t) = t + t^3 P(t^2), for |t| <= 9/16.
template <float_lanes V>
WEFT_INLINE V atan_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-27.5.
    return horner(x, -0x1.555548p-2F, 0x1.999274p-3F, -0x1.23f902p-3F, 0x1.bb1896p-4F,
                  -0x1.350fa2p-4F, 0x1.0ddce6p-5F);
  } else {
    // Relative error 2^-56.1.
    return horner(x, -0x1.555555555552p-2, 0x1.9999999992e9p-3, -0x1.249249223ddfp-3,
                  0x1.c71c70f57cf9ep-4, -0x1.745d017b79013p-4, 0x1.3b123b10ee98bp-4,
                  -0x1.110002a1fe259p-4, 0x1.e0cac4429a604p-5, -0x1.a8cbbb45d2c2dp-5,
                  0x1.6b753f793338fp-5, -0x1.145e203b8b719p-5, 0x1.3bf7f5290cd4cp-6,
                  -0x1.8042d64322281p-8);
  }
}

/// tanh(r) = r + r^3 P(r^2), for |r| <= ln(2) / 4.
template <float_lanes V>
WEFT_INLINE V tanh_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-24.1.
    return horner(x, -0x1.554ffp-2F, 0x1.0c81e4p-3F);
  } else {
    // Relative error 2^-57.6.
    return horner(x, -0x1.55555555554bdp-2, 0x1.11111110e0c31p-3, -0x1.ba1ba11722214p-5,
                  0x1.664eca04b3e88p-6, -0x1.223c7df148bbcp-7, 0x1.c38575267c96cp-9);
  }
}

/// erf(a) = a + a P(a^2), for |a| <= 1.
template <float_lanes V>
WEFT_INLINE V erf_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-27.8.
    return horner(x, 0x1.06eba8p-3F, -0x1.81273ep-2F, 0x1.ce2cf8p-4F, -0x1.b7f90cp-6F,
                  0x1.5405bp-8F, -0x1.a3f6fap-11F, 0x1.496a28p-14F);
  } else {
    // Relative error 2^-54.6.
    return horner(x, 0x1.06eba8214db68p-3, -0x1.812746b0379bdp-2, 0x1.ce2f21a040d15p-4,
                  -0x1.b82ce311fa928p-6, 0x1.565bccf92b0c6p-8, -0x1.c02db03dd2e37p-11,
                  0x1.f9a2baa8ae20cp-14, -0x1.f4ca4d6b652fap-17, 0x1.b97fd3bbbb2ecp-20,
                  -0x1.5c072663115fap-23, 0x1.d71b0c3c1d9p-27, -0x1.abae42f0b2a13p-31);
  }
}

/// erf(1 + x) = 1 - e^P(x), for x from 0 to 3 in float and to 5 in double.
template <float_lanes V>
WEFT_INLINE V log_erfc_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-26.9.
    return horner(x, -0x1.d97fcp+0F, -0x1.51c9aap+1F, -0x1.afad34p-1F, -0x1.53f93ep-5F,
                  0x1.441acp-7F, -0x1.deb754p-10F, 0x1.852c6cp-13F);
  } else {
    // Relative error 2^-55.3.
    return horner(x, -0x1.d97fbf27aa2a1p+0, -0x1.51c9b0006c206p+1, -0x1.afabc11a2c122p-1,
                  -0x1.5477f098434ecp-5, 0x1.48c9d33ff2d1p-7, -0x1.033f539a9ae29p-9,
                  0x1.f1ae9b0aa099dp-13, 0x1.b953f35270815p-16, -0x1.c89e43e91b8p-16,
                  0x1.455bf4ad8e86ep-17, -0x1.21a37381c30bep-19, 0x1.e248cf28a17fp-23,
                  0x1.9457b3a5ec449p-25, -0x1.f2ed83fb077f8p-26, 0x1.f672abae5f7cep-28,
                  -0x1.2db7c510e1d99p-30, 0x1.a2e3acba2b1ep-34, -0x1.03cc1120ee95p-38);
  }
}

/// (1 + 2 a) e^(a^2) erfc(a) = 1 + u P(u - 1/2), for u = a / (a + 3) and a <= 11; double 28.
template <float_lanes V>
WEFT_INLINE V erfc_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-25.2.
    return horner(x, 0x1.03148cp-1F, -0x1.8df4cep+0F, 0x1.5d409ap+1F, -0x1.b0fd84p+1F,
                  0x1.797294p+1F, -0x1.86b41p+0F, 0x1.bb010cp-8F, 0x1.45587ep-1F, -0x1.0dc902p-2F,
                  -0x1.d9f98ap-3F, 0x1.c91b7p-5F);
  } else {
    // Relative error 2^-55.8.
    return horner(
        x, 0x1.03148b5f9261dp-1, -0x1.8df4cdbd61a95p+0, 0x1.5d40a2324c5d1p+1, -0x1.b0fdddbee462cp+1,
        0x1.79703b438040dp+1, -0x1.86984b2e24654p+0, 0x1.2387220d9a32cp-7, 0x1.426c15265b88ep-1,
        -0x1.2b78999085a0fp-2, -0x1.b58ad5fb6fd4p-3, 0x1.b20319ef1163p-3, 0x1.6ac3d63d59536p-4,
        -0x1.17b869e2b20ebp-3, -0x1.cbeac52afa70bp-5, 0x1.699edbbe067c3p-4, 0x1.9ff4851cb42d8p-5,
        -0x1.bf9d0abc2efc7p-5, -0x1.a0c5c6a85f3bp-5, 0x1.c0746ce254698p-6, 0x1.76578dac924a7p-5,
        -0x1.7e6123fe9d514p-8, -0x1.d65162052802ap-6, -0x1.c9a57e93475cfp-9, 0x1.d46ba1b022393p-8);
  }
}

/// cbrt(1 + x) = P(x) to a third of the digits, for 1 + x from sqrt(1/2) to sqrt(2).
template <float_lanes V>
WEFT_INLINE V cbrt_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-10.6.
    return horner(x, 0x1.fff1acp-1F, 0x1.5ad652p-2F, -0x1.b83948p-4F);
  } else {
    // Relative error 2^-19.6.
    return horner(x, 0x1.ffffdee3d2893p-1, 0x1.5551eb9f53e7ep-2, -0x1.c6824b0c46accp-4,
                  0x1.fe42ae1f2ad22p-5, -0x1.6edb1d6524d7ap-5, 0x1.b9a144a2fa50fp-6);
  }
}

/// lgamma(2 + x) = digamma(2) x + x^2 P(x), for |x| <= 1/2.
template <float_lanes V>
WEFT_INLINE V lgamma_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-25.3.
    return horner(x, 0x1.4a34ccp-2F, -0x1.13dffap-4F, 0x1.513574p-6F, -0x1.e4127cp-8F,
                  0x1.795e26p-9F, -0x1.3684e6p-10F, 0x1.2abe52p-11F, -0x1.0d19ap-12F);
  } else {
    // Relative error 2^-54.1.
    return horner(x, 0x1.4a34cc4a60fa7p-2, -0x1.13e001a55760bp-4, 0x1.51322ac7d8024p-6,
                  -0x1.e404fc218cec6p-8, 0x1.7add6eae54cb7p-9, -0x1.38ac5c2dde542p-10,
                  0x1.0b36af36544fp-11, -0x1.d3fd4b011cd52p-13, 0x1.a127dc5a254b1p-14,
                  -0x1.78deaddffd25ep-15, 0x1.5806ec95b5d25p-16, -0x1.3cb1aa2993c03p-17,
                  0x1.263f5b7bd55bp-18, -0x1.1298553353502p-19, 0x1.ee08de0a4e874p-21,
                  -0x1.cbd666dd96a42p-22, 0x1.2b256b8ce491ap-22, -0x1.2414a2127a294p-23);
  }
}

/// lgamma(y) = (y - 1/2) log(y) - y + log(2 pi) / 2 + P(1 / y^2) / y, for y >= 5/2.
template <float_lanes V>
WEFT_INLINE V stirling_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-24.0.
    return horner(x, 0x1.555554p-4F, -0x1.6c071ep-9F, 0x1.97d68ep-11F, -0x1.b19028p-12F);
  } else {
    // Relative error 2^-54.0.
    return horner(x, 0x1.5555555555555p-4, -0x1.6c16c16c1348bp-9, 0x1.a01a018831b06p-11,
                  -0x1.381370e703b4cp-11, 0x1.b94c01b660a7dp-11, -0x1.f60593374736cp-10,
                  0x1.9e084a665e4ecp-8, -0x1.bb9bf503f921fp-6, 0x1.0a0b31656e8a3p-3,
                  -0x1.2f5d3d513480ep-1, 0x1.1d7931ea86133p+1, -0x1.87f6a4aae1239p+2,
                  0x1.52bf0f6627478p+3, -0x1.10ab81e4e24f2p+3);
  }
}

/// y digamma(y) = (y - root) (1 + P(y - 3/2)), for y from 1/2 to 5/2.
template <float_lanes V>
WEFT_INLINE V digamma_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-25.0.
    return horner(x, 0x1.b4d264p-2F, 0x1.43308cp-2F, -0x1.01493ep-4F, 0x1.25cf1p-6F,
                  -0x1.83e6b2p-8F, 0x1.15b568p-9F, -0x1.9f0d92p-11F, 0x1.195a76p-12F,
                  -0x1.978f7ep-14F, 0x1.2a5332p-14F, -0x1.00d8dap-15F);
  } else {
    // Relative error 2^-54.3.
    return horner(x, 0x1.b4d263295a243p-2, 0x1.433082f058648p-2, -0x1.0148eed6c6d6p-4,
                  0x1.25d9429f5a4b9p-6, -0x1.8417ed8f5d21bp-8, 0x1.13f9ae1f5bad1p-9,
                  -0x1.996841ddea5aep-11, 0x1.37928ee4e8506p-12, -0x1.e206dcbbdc202p-14,
                  0x1.78dc8bea44c3p-15, -0x1.28bfc21cbea3fp-16, 0x1.d598d1bd291dcp-18,
                  -0x1.74ad6331a9bbfp-19, 0x1.2871d0ad09f4dp-20, -0x1.da9e1255848b5p-22,
                  0x1.7bd065e91086cp-23, -0x1.21d0908d4ad15p-24, 0x1.c4d4d57cb3b79p-26,
                  -0x1.dac1f6577629dp-27, 0x1.9844f688ad1b1p-28, -0x1.a71d44b0a3757p-33,
                  -0x1.8ca13edac994ep-34, -0x1.b643ae17a291fp-31, 0x1.7e7ee135475bp-32);
  }
}

/// digamma(y) = log(y) - 1 / (2 y) - P(1 / y^2) / y^2, for y >= 5/2.
template <float_lanes V>
WEFT_INLINE V digamma_tail_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-28.8.
    return horner(x, 0x1.55553p-4F, -0x1.10c35cp-7F, 0x1.eeb4a8p-9F, -0x1.3cb518p-9F);
  } else {
    // Relative error 2^-53.8.
    return horner(x, 0x1.5555555554bccp-4, -0x1.11111107e10b1p-7, 0x1.041034fda52aep-8,
                  -0x1.110d20e863eabp-8, 0x1.efb83a8561547p-8, -0x1.535b7b6e6828cp-6,
                  0x1.31d6ca056ce96p-4, -0x1.2f7ee1e49fda3p-2, 0x1.12288c10de6e6p+0,
                  -0x1.7cd72ab2a605ep+1, 0x1.554c901da2908p+2, -0x1.1fcd5d45216a7p+2);
  }
}

/// sqrt(2) erfinv(c) = c P(sqrt(d) - 4.5), for d = -log(1 - c^2) in [8, 22]; double to 44.
template <float_lanes V>
WEFT_INLINE V normal_tail_series(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-23.8.
    return horner(x, 0x1.893e02p+2F, 0x1.6dbe9ap+0F, 0x1.f3aad4p-12F, -0x1.78881ap-11F,
                  -0x1.436b0cp-12F, -0x1.d24e14p-11F, -0x1.314fb4p-11F, -0x1.70a71ep-13F);
  } else {
    // Relative error 2^-53.5.
    return horner(x, 0x1.893e0275fbe8fp+2, 0x1.6dbe4b5894609p+0, 0x1.e5915d9e37947p-12,
                  -0x1.3f01a2ceebec6p-11, 0x1.b6c45142db65p-13, -0x1.e6a0d0a82d7a9p-15,
                  0x1.073e1b8202fafp-16, -0x1.55b69b1fb137bp-18, 0x1.374f3f283f36dp-19,
                  -0x1.593505129f085p-20, 0x1.729072db680ebp-21, -0x1.5301e7852945p-22,
                  0x1.e1664955f0c66p-24, -0x1.a9da74328eeabp-26, -0x1.904ff3e7db8fcp-30,
                  0x1.3326b528661f7p-28, -0x1.400c6b5da0df5p-29, 0x1.700489e5a99d4p-31,
                  -0x1.fc9569e42781bp-35, -0x1.a0a2c0457839ap-35, 0x1.e8f388d73ebc7p-36,
                  -0x1.0cde346b448c7p-37, 0x1.481a22cc18f1dp-41, 0x1.17d679a2e1131p-41,
                  -0x1.06e3f1f33db03p-42, 0x1.32ec4e1f8e6cp-45, 0x1.7a6926cdd6501p-48,
                  -0x1.62eda3796359dp-49, 0x1.1cccd2450a903p-52);
  }
}

/// sqrt(2) erfinv(c) = c P(x), for x = sqrt(1 - c^2) from e^-4 to 1. This P is a ratio.
template <float_lanes V>
WEFT_INLINE V normal_ratio(V x) {
  if constexpr (is_single<V>) {
    // Relative error 2^-24.1.
    return horner(x, 0x1.4c9408p+2F, 0x1.79b296p+10F, 0x1.11101ep+16F, 0x1.7d5edap+19F,
                  0x1.0c26fcp+21F, 0x1.111c02p+20F, 0x1.eb63dap+13F) /
           horner(x, 0x1p+0F, 0x1.680f68p+8F, 0x1.3cabb6p+14F, 0x1.19e74ep+18F, 0x1.22cdc6p+20F,
                  0x1.5a23bap+20F, 0x1.99ef64p+18F);
  } else {
    // Relative error 2^-53.7.
    return horner(x, 0x1.6dbba1a122dabp+2, 0x1.122566dd9c1bfp+13, 0x1.60a378194dbefp+21,
                  0x1.44013555ada15p+28, 0x1.046c28dc08a83p+34, 0x1.94e07bbe45c8ap+38,
                  0x1.40259b374785ap+42, 0x1.065752b70cb4ep+45, 0x1.b9dcb611124d3p+46,
                  0x1.6fd8f6b294d22p+47, 0x1.1670da1cb0cffp+47, 0x1.4623631d5c318p+45,
                  0x1.a2ff1a7277ccep+41, 0x1.0c0d0e2d116f1p+33) /
           horner(x, 0x1p+0, 0x1.bea4ed0c660c7p+10, 0x1.40367584bfdb3p+19, 0x1.449002bff7d08p+26,
                  0x1.1ffe5c2762045p+32, 0x1.f25d3db6d6987p+36, 0x1.bdbea8c37767cp+40,
                  0x1.a87ec059739a1p+43, 0x1.b26cb56b7e4bbp+45, 0x1.d9ae9930da17bp+46,
                  0x1.0b1b90e4cf0e7p+47, 0x1.2356b3f97dabfp+46, 0x1.056301e27610ep+44,
                  0x1.04ec2661ab4eep+40);
  }
}

}  // namespace weft::detail::math
