#include <algorithm>
#include <cctype>
#include <ostream>
#include <string>

#include <weft/engine/diagnostics/element_text.hpp>
#include <weft/engine/diagnostics/loop_text.hpp>

namespace weft::detail {
namespace {

std::string operand_name(const Loop& loop, int index) {
  const LoopOperand& operand = loop.operands[index];
  if (operand.kind == LoopOperand::Kind::scratch)
    return "scratch" + std::to_string(operand.scratch);
  const auto number = std::count_if(
      loop.operands.begin(), loop.operands.begin() + index, [&](const LoopOperand& other) {
        return other.kind == operand.kind &&
               (operand.kind != LoopOperand::Kind::memory || other.is_stored == operand.is_stored);
      });
  if (operand.kind == LoopOperand::Kind::temporary) return "t" + std::to_string(number);
  if (operand.kind == LoopOperand::Kind::counter) return "index" + std::to_string(number);
  return (operand.is_stored ? "out" : "in") + std::to_string(number);
}

/// Writes the formula of one call, with the names of its operands and the values of its constants.
class FormulaWriter {
 public:
  FormulaWriter(std::ostream& out, const Loop& loop, const KernelCall& call)
      : out_(out),
        loop_(loop),
        token_(call.kernel->formula),
        operand_(call.operands.data()),
        constant_(call.constants.data()) {}

  void write(bool is_operand = false) {
    const Token& token = *token_++;
    if (token.kind == Token::Kind::input) {
      out_ << operand_name(loop_, *operand_++);
    } else if (token.kind == Token::Kind::constant) {
      write_element(out_, token.type, constant_++);
    } else {
      if (token.has_state) ++constant_;
      if (std::isalpha(static_cast<unsigned char>(*token.name)) != 0) {
        write_call(token);
        return;
      }
      write_operator(token, is_operand);
    }
  }

 private:
  void write_call(const Token& token) {
    out_ << token.name << '(';
    for (int argument = 0; argument != token.arguments; ++argument) {
      if (argument != 0) out_ << ", ";
      write();
    }
    out_ << ')';
  }

  void write_operator(const Token& token, bool is_operand) {
    if (is_operand) out_ << '(';
    if (token.arguments > 1) write(true);
    out_ << (token.arguments > 1 ? " " : "") << token.name << (token.arguments > 1 ? " " : "");
    write(true);
    if (token.arguments > 2) {
      // A comparison with an integer scalar has one more constant, which is not the user's.
      ++token_;
      ++constant_;
    }
    if (is_operand) out_ << ')';
  }

  std::ostream& out_;
  const Loop& loop_;
  const Token* token_;
  const int* operand_;
  const Word* constant_;
};

}  // namespace

std::string counted(index_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

const char* role_text(Pass::Role role) {
  switch (role) {
    case Pass::Role::hoisted:
      return " (hoisted)";
    case Pass::Role::checks:
      return " (checks data before anything is written)";
    case Pass::Role::saves_operand:
      return " (saves an operand that the destination overlaps)";
    case Pass::Role::commits_result:
      return " (copies the result, held back for an overlap or a check)";
    case Pass::Role::result:
      break;
  }
  return "";
}

std::string loop_shape_text(const Loop& loop) {
  Extents extents = loop.extents;
  while (extents.size() > 1 && extents[0] == 1) extents = extents.subspan(1);
  return shape_text(extents);
}

void write_calls(std::ostream& out, const Loop& loop,
                 const std::function<const char*(int)>& access) {
  for (const KernelCall& call : loop.calls) {
    out << "\n    " << operand_name(loop, call.operands.back()) << " = ";
    FormulaWriter(out, loop, call).write();
  }
  if (loop.folds()) {
    out << "\n    " << operand_name(loop, loop.fold.results) << " = " << loop.fold.kernel->name
        << '(' << operand_name(loop, loop.fold.values) << ')';
  }
  for (int index = 0; index != loop.operands.count(); ++index) {
    if (loop.operands[index].kind == LoopOperand::Kind::temporary || loop.fold.owns(index))
      continue;
    out << "\n      " << operand_name(loop, index) << ": " << loop.operands[index].type.name()
        << ", " << access(index);
  }
}

}  // namespace weft::detail
