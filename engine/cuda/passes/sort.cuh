// Sorting on the GPU.
#pragma once
