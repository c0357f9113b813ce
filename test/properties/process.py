"""Talks to a program that was built on runner.cpp."""

import contextlib
import os
import struct
import subprocess
import tempfile
from dataclasses import dataclass

import numpy as np
from cases import MismatchError
from extents import Extent
from nodes import Node
from parameters import Array, Generator, Shape
from statements import Statement, Store

WORDS = 18  # For each argument.
ENVIRONMENT = {
    "OMP_WAIT_POLICY": "passive",
    # glibc then fills memory as it is freed or handed out, so that reading it shows.
    "GLIBC_TUNABLES": "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0",
}


@dataclass
class Outcome:
    """What a statement did."""

    error: str
    message: str
    route: str
    shape: tuple
    result: bytes
    calls: list
    buffers: list


class Runner:
    """Starts the program when it is needed, and again after it has crashed."""

    def __init__(self, program):
        self.program = program
        self.process = None

    def start(self):
        self.complaints = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [self.program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.complaints,
            env={**os.environ, **ENVIRONMENT},
            pipesize=1 << 20,
        )

    def stop(self):
        """Returns how it ended, and what it printed."""
        if not self.process:
            return ""
        process, self.process = self.process, None
        with contextlib.suppress(BrokenPipeError):
            process.stdin.close()
        process.stdout.close()
        status = process.wait()
        with self.complaints as file:
            file.seek(0)
            lines = file.read().decode(errors="replace").splitlines()[:12]
        return "\n".join([f"it ended with status {status}", *(line[:200] for line in lines)])

    def read_part(self):
        (size,) = struct.unpack("Q", self.process.stdout.read(8))
        part = self.process.stdout.read(size)
        if len(part) != size:
            raise BrokenPipeError
        return part

    def call(self, index, words, buffers, threads=1, checks_data=True):
        """`buffers` has the bytes of each, and whether it ends at a guard page."""
        if not self.process:
            self.start()
        numbers = [index, len(words), len(buffers), threads, checks_data]
        for each in words:
            numbers += each + [0] * (WORDS - len(each))
        parts = [struct.pack(f"{len(numbers)}q", *numbers)]
        for data, ends_at_guard in buffers:
            parts += [struct.pack("2q", len(data), ends_at_guard), data]
        try:
            self.process.stdin.write(b"".join(parts))
            self.process.stdin.flush()
            failure, route, shape, result, calls, *after = (
                self.read_part() for _ in range(5 + len(buffers))
            )
        except (BrokenPipeError, struct.error):
            raise MismatchError(self.stop()) from None
        error, _, message = failure.decode().partition(":")
        shape, calls = (np.frombuffer(each, np.int64).tolist() for each in (shape, calls))
        return Outcome(error, message, route.decode(), tuple(shape), result, calls, after)

    def run(self, index, case):
        words = [each.words(case, case.arguments[each]) for each in case.statement.parameters]
        buffers = [(b.type.to_bytes(case.initial[b].low), b.ends_at_guard) for b in case.buffers]
        return self.call(index, words, buffers, case.threads, case.checks_data)


def single_statement(number, single):
    """Evaluates one node on dense operands."""
    shape = tuple(Extent() for _ in range(single.rank))
    arrays = [Array(type_, shape, ["dyn"] * single.rank) for type_ in single.operands]
    parameters = [Generator(), Shape(shape[:1], ["dyn"]), *arrays]
    names = ["g0", "s0", *(f"x{index}" for index in range(len(arrays)))]
    for parameter, name in zip(parameters, names, strict=True):
        parameter.name = name
    lines = [f"return eval({single.text.format(*names[2:])}, on);"]
    result = Store(None, Node("", single.type, shape, [], None))
    return Statement(f"single_{number}", parameters, lines, [result])


class Library:
    """weft's own values for single nodes, from a process of their own."""

    def __init__(self, program, singles):
        self.runner, self.singles = Runner(program), singles

    def run(self, single, arrays, seed=0, count=0):
        words, buffers = [[seed], [count]], []
        for index, (array, type_) in enumerate(zip(arrays, single.operands, strict=True)):
            words.append([*array.shape, *array.shape[1:], 1, index, 0])
            buffers.append((type_.to_bytes(array), True))
        outcome = self.runner.call(self.singles.index(single), words, buffers)
        if outcome.error:
            raise RuntimeError(f"{single.text} alone threw: {outcome.message}")
        return single.type.from_bytes(outcome.result)

    def elementwise(self, single, arrays):
        arrays = np.broadcast_arrays(*arrays)
        return self.run(single, [x.reshape(-1) for x in arrays]).reshape(arrays[0].shape)
