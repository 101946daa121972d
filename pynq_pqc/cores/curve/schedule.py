"""Gives each step of a program its instruction, and each value its register.

A *slot* is one instruction: a pass of the multiplier and a step of the adder, on every lane in
turn. The fewer the lanes, the more slots a result takes to arrive.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from . import isa
from .isa import Add, Mul, Op
from .program import Lookup, Program, ProgramError, Value

# A step may move this many slots ahead of the latest one. More would only tie up registers.
_REACH = 12


@dataclass
class Schedule:
    """``slots`` has the slot of each step; a command comes just before its slot.

    A Montgomery product has three, and a row of the scratch RAMs. ``last_read`` is the last slot
    that reads a value, and ``tables`` are the values that must lie side by side.
    """

    steps: list[Value]
    length: int = 0
    slots: dict[Value, tuple[int, ...]] = field(default_factory=dict)
    scratch: dict[Value, int] = field(default_factory=dict)
    last_read: dict[Value, int] = field(default_factory=dict)
    tables: dict[Value, Sequence[Value]] = field(default_factory=dict)


def schedule(program: Program, lanes: int) -> Schedule:
    """Put each step, in the program's order, in the first free slot in which it can run."""
    plan = Schedule(program.needed())
    mul_wait, pass_wait, add_wait = (
        -(-cycles // lanes) for cycles in (isa.MUL_CYCLES, isa.PASS_CYCLES, isa.ADD_CYCLES)
    )
    limit = (2 * pass_wait + mul_wait) * (len(plan.steps) + 1)
    multiplier, adder = bytearray(limit), bytearray(limit)
    rows = {row: bytearray(limit) for row in range(0, isa.SCRATCH_ROWS, lanes)}
    ready: dict[Value, int] = {}
    floor = digit_free = 0

    def three_passes(step: Value, start: int) -> tuple[int, ...]:
        while True:
            first = multiplier.find(0, start)
            second = multiplier.find(0, first + pass_wait)
            third = multiplier.find(0, second + pass_wait)
            for row, busy in rows.items():
                if busy.find(1, first, third + 1) < 0:
                    busy[first : third + 1] = b"\1" * (third + 1 - first)
                    plan.scratch[step] = row
                    return first, second, third
            start = first + 1

    for step in plan.steps:
        if isinstance(step.op, Op):
            # A command waits for everything before it.
            floor = ready[step] = plan.length
            plan.slots[step] = (floor,)
            continue
        reads = _reads(step, plan)
        start = max(floor, plan.length - _REACH * mul_wait, *(ready[each] for each in reads))
        is_digit = step.op is Add.WINDOW or step.op is Add.SWAP
        unit, wait = (multiplier, mul_wait) if isinstance(step.op, Mul) else (adder, add_wait)
        if step.op is Mul.THIRD:
            slots = three_passes(step, start)
        else:
            slots = (unit.find(0, max(start, digit_free) if is_digit else start),)
        for slot in slots:
            unit[slot] = 1
        for each in reads:
            plan.last_read[each] = max(plan.last_read.get(each, 0), slots[0])
        if step.digit or is_digit:
            digit_free = max(digit_free, slots[0])
        plan.slots[step], ready[step] = slots, slots[-1] + wait
        plan.length = max(plan.length, slots[-1] + 1)
    for output in program.outputs:
        plan.last_read[output] = plan.length + 1
    return plan


def _reads(step: Value, plan: Schedule) -> list[Value]:
    """Return the steps whose results this one needs, and note the tables among them."""
    reads = [step.digit] if step.digit else []
    for operand in (step.a, step.b):
        if isinstance(operand, Value):
            reads.append(operand)
        elif isinstance(operand, Lookup):
            entries = [each for each in operand.table if isinstance(each, Value)]
            for entry in entries:
                if plan.tables.setdefault(entry, entries) != entries:
                    raise ProgramError("a value cannot be in two tables")
            reads += entries
    return reads


def allocate(plan: Schedule) -> dict[Value, int]:
    """Return each value's register. It is free again in the slot that last reads it."""
    registers: dict[Value, int] = {}
    # Time counts half slots, since a load comes before the instruction of its slot.
    free_from = [-1] * (2 * isa.BANK)

    def written(value: Value) -> int:
        return 2 * plan.slots[value][-1] - (value.op is Op.LOAD)

    for value in sorted(plan.steps, key=written):
        no_result = value.op is Op.MODULUS or value.op is Add.WINDOW or value.op is Add.SWAP
        if no_result or value in registers:
            continue
        group, now = plan.tables.get(value, (value,)), written(value)
        is_product = isinstance(value.op, Mul)
        if any(isinstance(each.op, Mul) != is_product for each in group):
            raise ProgramError("a table must hold only products, or only sums")
        bank = isa.PRODUCTS if is_product else isa.SUMS
        # Tables fill a bank from the top and single values from the bottom, which leaves few gaps.
        for first in bank if len(group) == 1 else bank[-len(group) :: -1]:
            if free_from[first] <= now and max(free_from[first : first + len(group)]) <= now:
                break
        else:
            kind = "products" if is_product else "sums"
            raise ProgramError(f"the program keeps more than {isa.BANK} {kind} at once")
        for register, each in enumerate(group, first):
            registers[each], free_from[register] = register, 2 * plan.last_read[each]
    return registers
