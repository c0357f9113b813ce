// Globals whose constructors run vector code before `main`.
#include "kernels.hpp"

namespace app {
namespace {

const Vector squares = square(weft::arange<float>(100));
const std::string first_entry = journal().emplace_back(compiled_level);

}  // namespace

int calls = 10;

float from_table(int index) { return squares(index); }

float Table::at(int index) const { return squares(index); }

float (*const table_reader)(int) = from_table;

}  // namespace app
