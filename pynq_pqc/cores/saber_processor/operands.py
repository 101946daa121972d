"""The earlier home of ``pynq_pqc.batch``, kept for programs that import it."""

from ...batch import Batch, BytesLike, T
from ...operands import Bytes

__all__ = ["Batch", "Bytes", "BytesLike", "T"]
