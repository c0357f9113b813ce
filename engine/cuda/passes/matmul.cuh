// Matrix products on the GPU.
#pragma once
