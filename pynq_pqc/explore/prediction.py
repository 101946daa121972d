"""What the model says of one setting."""

from __future__ import annotations

from dataclasses import dataclass

from .resources import Resources
from .setting import Setting


@dataclass(frozen=True)
class Prediction:
    """The model's figures for a setting: cycles for one product, and the area of ``pqc_top``."""

    setting: Setting
    latency: int
    batched: float
    area: Resources
