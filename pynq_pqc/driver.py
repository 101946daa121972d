"""What every driver and every scheme shares: choosing an overlay, measuring, verifying."""

from __future__ import annotations

import functools
import inspect
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from time import perf_counter
from typing import Any, Generic, NoReturn, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from .accelerator import Accelerator, Run, not_picklable, rebuild_advice
from .errors import AcceleratorError, VerificationError
from .overlay import Overlay, load_overlay
from .protocol import Transfer, Words
from .registry import Parameters
from .transport import ready_overlays, resolve_backend

T = TypeVar("T")
D = TypeVar("D", bound="Driver")
U = TypeVar("U", bound="_User")

_Named = str | os.PathLike[str] | Overlay
OverlayLike = _Named | Accelerator | None
# Says why a core with these parameters cannot do a job, or None if it can.
Problem = Callable[[Parameters], str | None]


def _forgetting(method: Callable[..., T]) -> Callable[..., T]:
    @functools.wraps(method)
    def call(self: _User, /, *args: Any, **keywords: Any) -> T:
        try:
            return method(self, *args, **keywords)
        except BaseException:
            # A scheme's constructor may call a method before it has a driver.
            with suppress(AttributeError):
                self._forget_run()
            raise

    return call


class _User(ABC):
    """Something that computes on an accelerator, and is closed afterwards."""

    accelerator: Accelerator

    def __init_subclass__(cls, **options: Any) -> None:
        """Make every call clear ``last_run`` if it fails, even before it reaches the hardware."""
        super().__init_subclass__(**options)
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and name[0] != "_" and name not in ("close", "measure"):
                setattr(cls, name, _forgetting(member))

    @property
    def backend(self) -> str:
        """``"board"``, ``"sim"`` or ``"uart"``."""
        return self.accelerator.backend

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _forget_run(self) -> None: ...

    def __enter__(self: U) -> U:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __repr__(self) -> str:
        where = {"overlay": self.accelerator.overlay.name, "backend": self.backend}
        shown = ", ".join(f"{key}={value!r}" for key, value in (self._settings() | where).items())
        return f"{type(self).__name__}({shown})"

    def __reduce__(self) -> NoReturn:
        raise not_picklable(self)

    def _settings(self) -> dict[str, object]:
        """The subclass's own arguments, for ``repr``."""
        return {}


class Driver(_User):
    """Base of the core drivers.

    A subclass names its ``core`` and its shipped ``overlays``, best first. Without ``overlay=``
    it gets the first that ``problem`` accepts: the one that a board already holds, one that the
    board has a bitstream for, or else one of that list.
    """

    core: str
    overlays: Sequence[str]

    def __init__(
        self,
        overlay: OverlayLike = None,
        backend: str = "auto",
        verify: bool = False,
        problem: Problem = lambda _: None,
    ) -> None:
        self.verify = bool(verify)
        self.last_run: Run | None = None
        # By thread, so that a forked child inherits no call of a thread that it lacks.
        self._measuring: dict[threading.Thread, Run] = {}
        self._closed = False
        self._memory: WeakValueDictionary[int, Words] = WeakValueDictionary()
        # The class that the user made, which is a scheme's if one wraps this driver.
        self._owner = type(self).__name__
        self._owns_accelerator = not isinstance(overlay, Accelerator)
        if isinstance(overlay, Accelerator):
            if str(backend).lower() != "auto" and resolve_backend(backend) != overlay.backend:
                raise ValueError(f"backend={backend!r} does not match the shared {overlay!r}")
            self.accelerator = overlay
        else:
            self.accelerator = self._open(overlay, resolve_backend(backend), problem)
        try:
            self._require(problem)
        except BaseException:
            if self._owns_accelerator:
                self.accelerator.close()
            raise
        self.parameters = self.accelerator.cores[self.core]

    @contextmanager
    def measure(self) -> Iterator[Run]:
        """Make everything inside one call: other threads wait, and ``last_run`` is the total."""
        thread = threading.current_thread()
        if thread in self._measuring:
            yield self._measuring[thread]
            return
        with self.accelerator.transport.lock:
            self._measuring[thread] = run = Run(self.backend)
            began = perf_counter()
            try:
                yield run
            except BaseException:
                self.last_run = None
                raise
            finally:
                del self._measuring[thread]
            run.wall_seconds = perf_counter() - began
            self.last_run = run

    def close(self) -> None:
        """Scrub the core, zero its batches, and close the accelerator unless it was passed in."""
        self._closed = True
        if self._owns_accelerator:
            self.accelerator.close()
        else:
            self.accelerator.zero(self._memory.values())
            self.accelerator.release(self.core)

    def _forget_run(self) -> None:
        self.last_run = None

    def _check_open(self) -> None:
        if self._closed:
            raise AcceleratorError(f"this {self._owner} has been closed")

    def _allocate_words(self, words: int) -> Words:
        self._check_open()
        memory = self.accelerator.allocate(words)
        self._memory[id(memory)] = memory
        return memory

    def _record(self, run: Run) -> None:
        """Count a call that was made without ``measure``."""
        if self._measuring and (total := self._measuring.get(threading.current_thread())):
            total.add(run)
        else:
            self.last_run = run

    def _run(self, transfers: Iterable[Transfer], unpack: Callable[[Words], T]) -> list[T]:
        """``Accelerator.run``, counted in ``last_run``."""
        self._check_open()
        with self.measure() as total:
            results, run = self.accelerator.run(transfers, unpack, self.core)
            total.add(run)
        return results

    def _chunks(self, count: int, words_each: int, fixed_words: int = 0) -> Iterator[slice]:
        """Split a batch so that no request or reply is too long for one transfer."""
        step = max(1, (self.accelerator.max_words - fixed_words - 16) // words_each)
        return (slice(start, min(start + step, count)) for start in range(0, count, step))

    def _require(self, problem: Problem) -> None:
        """Raise, naming a better overlay or the rebuild, if the hardware cannot do a job."""
        hardware = self.accelerator
        if self.core in hardware.cores and not problem(hardware.cores[self.core]):
            return
        if not self._problem(hardware.overlay, problem):
            raise self._stale(hardware.held, hardware.overlay, problem)
        self._check(hardware.held, problem)

    def _compare(
        self, call: str, results: Iterable[Any], expected: Iterable[Any], first: int = 0
    ) -> None:
        """Raise ``VerificationError`` at the first result that differs from the reference."""
        for index, (got, want) in enumerate(zip(results, expected, strict=True), first):
            arrays = isinstance(got, np.ndarray) or isinstance(want, np.ndarray)
            if not (np.array_equal(got, want) if arrays else got == want):
                raise VerificationError(
                    f"{self!r}.{call}: result {index} differs from the software reference"
                )

    def _problem(self, overlay: Overlay, problem: Problem) -> str | None:
        if self.core not in overlay.cores:
            return f"it has no {self.core} core"
        return problem(overlay.cores[self.core])

    def _first_fit(self, problem: Problem) -> Overlay | None:
        shipped = map(load_overlay, self.overlays)
        return next((each for each in shipped if not self._problem(each, problem)), None)

    def _open(self, overlay: _Named | None, backend: str, problem: Problem) -> Accelerator:
        chosen = self._choose(backend, problem) if overlay is None else load_overlay(overlay)
        if backend == "sim":
            self._check(chosen, problem)
        try:
            # A bitstream from an earlier version of the file may do what the file cannot.
            return Accelerator(chosen, backend)
        except AcceleratorError:
            self._check(chosen, problem)
            raise

    def _stale(self, held: Overlay, wanted: Overlay, problem: Problem) -> AcceleratorError:
        return AcceleratorError(
            f"wrong or stale bitstream: the hardware cannot do this, though overlay "
            f"{wanted.name!r} can: {self._problem(held, problem)}. {rebuild_advice(wanted)}"
        )

    def _choose(self, backend: str, problem: Problem) -> Overlay:
        for ready in ready_overlays(backend, self.overlays):
            if not self._problem(ready, problem):
                return ready
        return self._first_fit(problem) or load_overlay(self.overlays[-1])

    def _check(self, overlay: Overlay, problem: Problem) -> None:
        if reason := self._problem(overlay, problem):
            fit = self._first_fit(problem)
            if fit and fit.name == overlay.name and fit.path == overlay.path:
                raise self._stale(overlay, fit, problem)
            advice = f"Use overlay={fit.name!r}" if fit else "No shipped overlay can"
            raise ValueError(f"overlay {overlay.name!r} cannot do this: {reason}. {advice}")


class Scheme(_User, Generic[D]):
    """Base of the schemes: wraps a driver, whose ``measure`` makes ``last_run`` cover a call."""

    def __init__(self, driver: D) -> None:
        self.driver = driver
        self.accelerator = driver.accelerator
        driver._owner = type(self).__name__

    def measure(self) -> AbstractContextManager[Run]:
        """Make everything inside one call, as ``Driver.measure`` does."""
        return self.driver.measure()

    @property
    def last_run(self) -> Run | None:
        return self.driver.last_run

    def close(self) -> None:
        self.driver.close()

    def _forget_run(self) -> None:
        self.driver.last_run = None
