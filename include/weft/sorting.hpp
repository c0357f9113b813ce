// Sorting, and what follows from order.
#pragma once
