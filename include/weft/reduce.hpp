// A reduction by your own function.
#pragma once
