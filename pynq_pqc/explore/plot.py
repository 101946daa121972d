"""Plots an exploration's Pareto front with Matplotlib."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from ..errors import ToolError
from .prediction import Prediction
from .resources import Resources

_FIGURE = {"figsize": (8, 5), "constrained_layout": True}
# The front ends in a steep tail, where a few LUTs less cost many times the cycles. The plot stops
# at the fastest setting with at most this many times the LUTs of the smallest.
_TAIL = 1.05


class Front(Protocol):
    """What the plot reads of an ``Exploration``."""

    @property
    def title(self) -> str: ...
    @property
    def objective(self) -> str: ...
    @property
    def clock_mhz(self) -> float: ...
    @property
    def budget(self) -> Resources: ...
    @property
    def ranked(self) -> Sequence[Prediction]: ...
    @property
    def front(self) -> Sequence[Prediction]: ...
    def choice(self, rank: int) -> Prediction: ...


def draw(found: Front, axes: Any, rank: int) -> Any:
    """Draw on ``axes``, or on those of a new pyplot figure."""
    chosen, ticker = found.choice(rank), _matplotlib("ticker")
    if axes is None:
        axes = _matplotlib("pyplot").figure(**_FIGURE).add_subplot()

    def points(predictions: Sequence[Prediction]) -> tuple[list[int], list[float]]:
        times = [getattr(each, found.objective) / found.clock_mhz for each in predictions]
        return [each.area.lut for each in predictions], times

    knee = next(each for each in found.front if each.area.lut <= _TAIL * found.front[-1].area.lut)
    slowest = 1.5 * max(getattr(each, found.objective) for each in (knee, chosen))
    others, front = (
        [each for each in group if getattr(each, found.objective) <= slowest]
        for group in (found.ranked, found.front)
    )
    axes.plot(*points(others), ".", color="0.78", markersize=3, label="Settings that fit")
    axes.step(*points(front[::-1]), ".-", where="post", color="C0", label="Pareto front")
    label = f"Rank {rank}: {chosen.setting}, {chosen.area.lut:,} LUT, {chosen.area.bram36:g} BRAM36"
    axes.plot(*points([chosen]), "*", color="C3", markersize=14, label=label)
    if found.budget.lut <= 2 * max(each.area.lut for each in others):
        axes.axvline(found.budget.lut, color="0.3", linestyle="--", linewidth=1, label="LUT budget")

    time = "Latency" if found.objective == "latency" else "Time for each product of a batch"
    axes.set(title=found.title, xscale="log", yscale="log", xlabel="LUT, shell included (model)")
    axes.set_ylabel(f"{time}, \N{MICRO SIGN}s at {found.clock_mhz:g} MHz (model)")
    for axis, (low, high) in ((axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())):
        wide = high > 10 * low
        axis.set_major_locator(
            ticker.LogLocator(subs=(1, 2, 5), numticks=20) if wide else ticker.MaxNLocator(6)
        )
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.7g}"))
        axis.set_minor_formatter(ticker.NullFormatter())
    axes.grid(color="0.92")
    axes.legend(loc="upper right", framealpha=0.95)
    return axes


def save(found: Front, path: Path, rank: int) -> Path:
    """Write the plot without pyplot, so that no window or backend is involved."""
    figure = _matplotlib("figure").Figure(**_FIGURE)
    draw(found, figure.add_subplot(), rank)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130, format=path.suffix[1:] or "png")
    return path


def _matplotlib(module: str) -> Any:
    try:
        return import_module(f"matplotlib.{module}")
    except ImportError:
        raise ToolError("the plot needs Matplotlib: pip install matplotlib") from None
