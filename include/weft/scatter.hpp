// Combining values into elements that indices name.
#pragma once
