// Everything but the headers for other tools' data, such as <weft/npy.hpp>.
#pragma once

#include <weft/assignment.hpp>
#include <weft/creation.hpp>
#include <weft/distributions.hpp>
#include <weft/divergences.hpp>
#include <weft/elementwise.hpp>
#include <weft/evaluation.hpp>
#include <weft/functions.hpp>
#include <weft/gather.hpp>
#include <weft/in_place.hpp>
#include <weft/multinomial.hpp>
#include <weft/normalization.hpp>
#include <weft/operators.hpp>
#include <weft/rearrange.hpp>
#include <weft/reductions.hpp>
#include <weft/sampling.hpp>
#include <weft/tensor.hpp>
#include <weft/view.hpp>
