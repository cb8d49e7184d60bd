"""Choosing between the two exact solvers. Both certify their result by a duality gap."""

import math

from pymdr._support.memory import free_bytes, require_memory
from pymdr._support.wording import spelling
from pymdr.reducers.method import NotQuickError
from pymdr.reducers.mvu import interior_point
from pymdr.reducers.mvu.program import TOLERANCE, Program, Unfolding

_SMALL = 1500  # edges + 3·samples; up to here the interior-point method is as fast, and needs no compiling
_LOW_RANK_MATRICES = 10  # n x n, held at once
_ONE_MINUTE = 2e10  # the low-rank solver's steps, times samples²


def unfold(program: Program) -> Unfolding:
    """The low-rank solver goes first. The interior-point method takes over on nearly rigid or loose graphs."""
    is_small = len(program.heads) + 3 * len(program.weights) <= _SMALL
    first = None if is_small else _by_low_rank(program)
    needed = interior_point.memory_needed(program)
    if first is not None and (first.error <= TOLERANCE or 8 * needed > free_bytes()):
        return first
    _require_memory(needed, program)
    second = interior_point.unfold(program)
    return first if first is not None and first.error < second.error else second


def unfold_if_quick(program: Program) -> Unfolding:
    """For a program on which the interior-point method would take minutes."""
    result = _by_low_rank(program, _ONE_MINUTE / len(program.weights) ** 2)
    if result is None or result.error > TOLERANCE:
        raise NotQuickError
    return result


def _by_low_rank(program: Program, most_steps: float = math.inf) -> Unfolding | None:
    from pymdr.reducers.mvu import low_rank  # here, for the start-up time: it loads numba

    _require_memory(_LOW_RANK_MATRICES * len(program.weights) ** 2, program)
    return low_rank.unfold(program, most_steps)


def _require_memory(doubles: int, program: Program) -> None:
    task = f"MVU with {len(program.weights):,} samples and {len(program.heads):,} edges"
    require_memory(doubles, task, f"{spelling().setting('solver', 'approximate')} needs far less.")
