// Reductions that skip NaN.
#pragma once
