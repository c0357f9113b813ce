"""C++ text: files of statements for the runner, and a program that repeats a failure alone."""

import math
from dataclasses import dataclass

from parameters import Counted, listed, number_literal


@dataclass(frozen=True)
class Side:
    """The names for the host or for the device."""

    prefix: str
    executor: str
    strided_view: str
    header: str


HOST = Side("", "Cpu", "strided_view", "weft/weft.hpp")
DEVICE = Side("Device", "Cuda", "device_strided_view", "weft/cuda.cuh")

# What statements use besides weft, under the word that shows that one does.
HELPERS = {
    "Counted": """template <class T>
struct Counted {
  std::atomic<std::int64_t>* calls;
  T least;
  T operator()(T x) const { return ++*calls, x < least ? least : x; }
};
""",
    "Blend": """struct Blend {
  template <class V>
  constexpr auto operator()(V a, V b) const { return where(a < b, a * b, a - b); }
};
""",
    "Least": """struct Least {
  template <class V>
  constexpr auto operator()(V a, V b) const { return minimum(a, b); }
};
""",
    "description": "inline std::string description;\n",
    "temporary": """template <class T>
T temporary(T& tensor) { return std::move(tensor); }
""",
}

FILL = """template <class T, class Step>
Tensor<T, dyn> fill(index_t size, std::uint32_t seed, index_t first, std::uint32_t count,
                    Step step) {
  auto t = empty<T>(size);
  for (index_t i = 0; i != size; ++i) {
    std::uint32_t mixed = (static_cast<std::uint32_t>(i) + seed) * 0x9E3779B1U;
    mixed = (mixed ^ mixed >> 15) * 0x85EBCA6BU;
    t(i) = static_cast<T>(static_cast<Step>(first + (mixed ^ mixed >> 13) % count) * step);
  }
  return t;
}
"""


def definition(statement, side):
    parameters = [f"{each.declaration(side)} {each.name}" for each in statement.parameters]
    head = ",\n    ".join([f"{side.executor} on", *parameters])
    body = "".join(f"  {line}\n" for line in statement.lines)
    return f"auto {statement.name}(\n    {head}) {{\n{body}}}\n"


def entry(statement, side):
    """The function that the runner calls. It also holds the result to its type."""
    arguments = [each.fetch(index, side) for index, each in enumerate(statement.parameters)]
    call = f"{statement.name}({listed([f'arguments.on<{side.executor}>()', *arguments])})"
    if statement.lines[-1].startswith("return"):
        call = f"arguments.reply<{statement.stores[0].source.type.name}>({call})"
    return f"    [](test::Arguments& arguments) {{ {call}; }},\n"


def batch_source(statements, side):
    """The runner's header is left to the command line, so that it can be precompiled."""
    return "\n".join(
        [
            "using namespace weft;\nnamespace {\n",
            "using test::description;\n",
            *(text for word, text in HELPERS.items() if word != "description"),
            *(definition(each, side) for each in statements),
            "}  // namespace\n",
            f"test::Statement* const test::statements[] = {{\n"
            f"{''.join(entry(each, side) for each in statements)}}};\n",
        ]
    )


def case_lines(case):
    """Statements that fill the buffers `b0`, `b1` and so on, and the call."""
    lines = []
    for index, buffer in enumerate(case.buffers):
        name, contents, type_ = f"b{index}", buffer.contents, buffer.type.name
        step = f"{contents.step}{'' if buffer.type.is_float else 'ULL'}"
        numbers = [buffer.size, buffer.seed, contents.first, f"{contents.count}U", step]
        made = f"fill<{type_}>({listed(numbers)})"
        lines.append(f"auto {name} = {made if case.side == HOST else f'to_device({made})'};")
        for place, value in buffer.patches.items():
            lines.append(f"{name}({place}) = static_cast<{type_}>({number_literal(value)});")
    parameters = case.statement.parameters
    lines += [
        f"std::atomic<std::int64_t> calls_of_{each.name} = 0;"
        for each in parameters
        if isinstance(each, Counted)
    ]
    lines.append(f"set_threads({case.threads});")
    executor = f"{case.side.executor}{{.check_data = {str(case.checks_data).lower()}}}"
    arguments = [executor, *(each.literal(case, case.arguments[each]) for each in parameters)]
    return lines, "{}({})".format(case.statement.name, ",\n          ".join(arguments))


def element_lines(case, mismatch):
    """Statements that return 0 if the element of the `mismatch` is right."""
    buffer, index = mismatch.place
    array = "result" if buffer is None else f"b{case.buffers.index(buffer)}"
    low, high = mismatch.expected
    test = f"x >= {number_literal(low)} && x <= {number_literal(high)}"
    if low == 0 and repr(low) == repr(high):
        test = f"x == 0 && {'' if math.copysign(1, low) < 0 else '!'}std::signbit(x)"
    return [
        f"if (const long double x = {array}(range({index}, {index + 1}))(0, ellipsis).item();",
        f"    {'x != x' if low != low else test}) return 0;",
    ]


def verdict_lines(case, mismatch):
    """Statements that return 1 if the fault shows."""
    if mismatch.counter:
        function, most = mismatch.counter
        return [f"return calls_of_{function.name} > {most};"]
    if not mismatch.place:
        return [f"return threw != {str(case.must_throw).lower()};"]
    # Bad data that reaches no stored element may throw or not, and memory differs with that.
    lines = [f"if ({'!' * mismatch.threw}threw) return 0;"] if case.errors else []
    for each in (mismatch, *mismatch.others):
        lines += element_lines(case, each)
    return [*lines, "return 1;"]


def reproducer(cases, mismatch):
    """A program that runs `cases`, of which the last has the `mismatch`."""
    last = cases[-1]
    blocks = []
    for case in cases:
        lines, call = case_lines(case)
        if case is last and mismatch.place and mismatch.place[0] is None:
            type_ = case.statement.stores[0].source.type.name
            lines.append(f"{case.side.prefix}Tensor<{type_}, dyn> result;")
            call = f"result = reshape({call}, -1)"
        lines += ["[[maybe_unused]] bool threw = false;", "try {", f"  {call};"]
        lines += ["} catch (const Error&) {", "  threw = true;", "}"]
        lines += verdict_lines(case, mismatch) if case is last else []
        blocks.append("  {\n" + "".join(f"    {line}\n" for line in lines) + "  }\n")
    statement = definition(last.statement, last.side)
    reason = mismatch.reason.replace("\n", "\n// ")
    return "\n".join(
        [
            f"// Fails if this happens: {reason}",
            f"#include <atomic>\n#include <cmath>\n#include <{last.side.header}>",
            "using namespace weft;\n",
            *(text for word, text in HELPERS.items() if word in statement),
            FILL,
            statement,
            f"int main() {{\n{''.join(blocks)}}}\n",
        ]
    )
