"""Batches that live in device memory, so that a run copies nothing. See docs/api.md."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from time import perf_counter
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .accelerator import Accelerator, Run, not_picklable
from .errors import AcceleratorError, unknown
from .operands import as_int
from .protocol import MAX_FIELD, TRAILER_WORDS, Words

# Start-up and pipeline, which a deadline allows on top of the items' own cycles.
_FIXED_CYCLES = 20_000

Hook = Callable[["DeviceBatch"], None]


@dataclass(frozen=True)
class Layout:
    """Where one kind of call has its operands and results in a transfer.

    The request is ``lead`` words and then a record of ``operands`` for each item. The reply is a
    record of ``results`` for each. A field becomes a view, unless its name starts with ``_``.
    """

    lead: int
    operands: np.dtype[Any]
    results: np.dtype[Any]
    #: Writes the commands into a zeroed request.
    commands: Callable[[Words], None]
    max_cycles_each: int
    #: Raises ``VerificationError``; called after each transfer of a driver with ``verify=True``.
    verify: Hook
    #: Called before each start, and after each transfer.
    before: Hook | None = None
    after: Hook | None = None


Fields = Mapping[str, tuple[Any, Any]]


def record(fields: Fields) -> np.dtype[Any]:
    """Return a record of these fields, each a ``(type, shape)`` that starts on a word."""
    formats = [np.dtype(field) for field in fields.values()]
    *offsets, size = accumulate((-(-each.itemsize // 8) * 8 for each in formats), initial=0)
    return np.dtype({"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": size})


def one_command(
    header: int, operands: Fields, results: Fields, cycles: int, verify: Hook, setup: ArrayLike = ()
) -> Layout:
    """Return the layout of ``setup`` and then one command with every item in its payload."""
    lead = np.size(setup) + 1

    def commands(request: Words) -> None:
        request[: lead - 1] = setup
        request[lead - 1] = header + len(request) - lead

    return Layout(lead, record(operands), record(results), commands, cycles, verify)


def command_each(
    header: int, operands: Fields, results: Fields, cycles: int, verify: Hook
) -> Layout:
    """Return the layout of one command for each item. ``header`` lacks the length."""
    item = record({"_header": ("<u8", ()), **operands})
    words = item.itemsize // 8

    def commands(request: Words) -> None:
        request[::words] = header + words - 1

    return Layout(0, item, record(results), commands, cycles, verify)


class _Driver(Protocol):
    accelerator: Accelerator
    core: str
    verify: bool

    def _allocate_words(self, words: int) -> Words: ...
    def _check_open(self) -> None: ...
    def _record(self, run: Run) -> None: ...
    def _forget_run(self) -> None: ...


class DeviceBatch:
    """``count`` operations whose operands and results are NumPy views of device memory.

    Fill the operands in place, call ``run()``, and read the results. A driver's ``allocate`` makes
    one, and says what its views are. They stay valid for as long as anything refers to them.
    """

    count: int
    _names: tuple[str, ...]
    _driver: _Driver
    _layout: Layout
    _flight: _Flight

    def __init__(self, driver: _Driver, layout: Layout, count: int) -> None:
        lead, item, result = (
            layout.lead,
            layout.operands.itemsize // 8,
            layout.results.itemsize // 8,
        )
        limit = driver.accelerator.transport.limit_words or MAX_FIELD
        most = min((limit - lead) // item, (limit - TRAILER_WORDS) // result)
        if not 1 <= (count := as_int("count", count)) <= most:
            raise ValueError(
                f"count must be from 1 to {most:,}, got {count:,}: a batch is one transfer, "
                f"of at most {limit:,} words each way"
            )
        request = driver._allocate_words(lead + count * item)
        reply = driver._allocate_words(count * result + TRAILER_WORDS)
        layout.commands(request)
        operands = np.ndarray(count, layout.operands, request, 8 * lead)
        views = dict((*_fields(operands), *_fields(np.ndarray(count, layout.results, reply))))
        max_cycles = _FIXED_CYCLES + (count + 2) * layout.max_cycles_each
        flight = _Flight(driver.accelerator, driver.core, request, reply, max_cycles)
        vars(self).update(views, count=count, _names=tuple(views))
        vars(self).update(_driver=driver, _layout=layout, _flight=flight)

    def run(self) -> None:
        """Compute every result, in one transfer."""
        self.start()
        self.wait()

    def start(self) -> None:
        """Begin the transfer. Leave this batch's views alone until ``wait`` returns."""
        try:
            self._driver._check_open()
            self._flight.check_idle()
            if self._layout.before:
                self._layout.before(self)
            self._flight.start()
        except BaseException:
            self._driver._forget_run()
            raise

    def wait(self) -> None:
        """Return once the results are there, or raise as any call would."""
        driver, layout = self._driver, self._layout
        try:
            driver._check_open()
            run = self._flight.wait()
            if layout.after:
                layout.after(self)
            if driver.verify:
                layout.verify(self)
        except BaseException:
            driver._forget_run()
            raise
        driver._record(run)

    def close(self) -> None:
        """Zero the batch's memory, which is freed once no view of it is left."""
        self._flight.close()

    def __enter__(self) -> DeviceBatch:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self.count

    def __repr__(self) -> str:
        views = ((name, vars(self)[name]) for name in self._names)
        shown = ", ".join(f"{name}: {view.dtype}{list(view.shape)}" for name, view in views)
        return f"DeviceBatch({shown}{', closed' if self._flight.closed else ''})"

    def __reduce__(self) -> NoReturn:
        raise not_picklable(self)

    def __setattr__(self, name: str, value: object) -> None:
        """Refuse ``batch.a = x``, which would leave the device's memory as it was."""
        if name not in self._names:
            raise AttributeError(f"cannot set {name}: the views are {', '.join(self._names)}")
        if value is not vars(self)[name]:  # `batch.a ^= x` assigns the view to itself
            raise AttributeError(f"{name} is device memory, so fill it in place: .{name}[:] = ...")

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> NDArray[Any]: ...


@dataclass
class _Flight:
    """A batch's transfer, which another call that needs the hardware may have to end."""

    hardware: Accelerator
    core: str
    request: Words
    reply: Words
    max_cycles: int
    closed: bool = False
    started: bool = False
    began: float = 0.0
    start_seconds: float = 0.0
    outcome: Run | Exception | None = None

    def check_idle(self) -> None:
        if self.closed:
            raise AcceleratorError("this batch has been closed")
        if self.started:
            raise AcceleratorError("this batch has been started already: wait() for it first")

    def start(self) -> None:
        self.outcome, self.began = None, perf_counter()
        self.hardware.start_in_place(
            self.request, self.reply, self.max_cycles, self.core, self._land
        )
        self.started, self.start_seconds = True, perf_counter() - self.began

    def wait(self) -> Run:
        if not self.started:
            self.check_idle()
            raise AcceleratorError("this batch has not been started: call start() or run()")
        with self.hardware.transport.lock:
            self.started = False
            if self.outcome is None:
                self.hardware.transport.land()
        run, self.outcome = self.outcome, None
        if not isinstance(run, Run):
            raise run or AcceleratorError("the transfer belongs to the process that started it")
        run.transfer_seconds += self.start_seconds
        run.wall_seconds = perf_counter() - self.began
        return run

    def close(self) -> None:
        self.hardware.zero((self.request, self.reply))
        self.closed, self.started = True, False

    def _land(self) -> None:
        hardware, began = self.hardware, perf_counter()
        try:
            cycles = hardware.finish_in_place(self.reply)
        except Exception as error:
            self.outcome = error
        except BaseException:
            # Ctrl-C is for whoever is waiting now.
            self.outcome = AcceleratorError("the transfer was interrupted: start it again")
            raise
        else:
            self.outcome = Run(
                hardware.transport.name,
                cycles,
                cycles / (hardware.clock_mhz * 1e6),
                transfers=1,
                words_in=len(self.request),
                words_out=len(self.reply),
                transfer_seconds=perf_counter() - began,
            )


def kem_call(call: object) -> str:
    """Return the name of one of a KEM's three calls."""
    calls = ("keygen", "encaps", "decaps")
    if (name := str(call).strip().lower()) not in calls:
        raise ValueError(unknown("call", call, calls))
    return name


def needs_chip(hardware: Accelerator, overlay: str) -> ValueError:
    """The error for a KEM whose hashing runs on the host."""
    return ValueError(
        f"overlay {hardware.overlay.name!r} leaves the hashing to the host, so it cannot run a "
        f"batch in device memory. Use overlay={overlay!r}"
    )


def draw(names: Iterable[str], batch: DeviceBatch) -> None:
    """Fill views of bytes with the OS's randomness."""
    for view in (getattr(batch, name) for name in names):
        view[:] = np.frombuffer(os.urandom(view.size), np.uint8).reshape(view.shape)


def _fields(records: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    for name in records.dtype.names or ():
        if records[name].dtype.names:
            yield from _fields(records[name])
        elif name[0] != "_":
            yield name, records[name]
