"""The gf2x C library, the software peer of the GF(2) core."""

from __future__ import annotations

import ctypes
import functools
import os
import platform
import re
import weakref
from collections.abc import Callable
from pathlib import Path

from ..errors import ToolError
from ..tools.locate import find_gf2x
from .gf2 import fold

_WORD = ctypes.sizeof(ctypes.c_ulong)
# The opcode of PCLMULQDQ, in its SSE and VEX encodings.
_PCLMUL = re.compile(rb"\x0f\x3a\x44|\xc4[\x03\x23\x43\x63\x83\xa3\xc3\xe3].\x44", re.DOTALL)


class Gf2x:
    """The installed libgf2x, or the build at ``path``: a shared library or a folder with one."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = find_gf2x() if path is None else _given(Path(os.path.expanduser(path)))
        try:
            library = ctypes.CDLL(self.path)
            self._multiply = library.gf2x_mul_r
        except (OSError, AttributeError) as error:
            raise ToolError(f"{self.path} is not a usable libgf2x: {error}") from None
        pointer, size = ctypes.c_void_p, ctypes.c_ulong
        self._multiply.argtypes = [pointer, pointer, size, pointer, size, pointer]
        # A pool keeps gf2x's scratch memory between calls, which is its fastest use.
        self._pool = ctypes.create_string_buffer(64)
        library.gf2x_mul_pool_init(self._pool)
        weakref.finalize(self, library.gf2x_mul_pool_clear, self._pool)

    @property
    def file(self) -> Path:
        """The library that the loader really chose."""
        info = (ctypes.c_char_p * 4)()  # Dl_info, whose first field is the file's path
        ctypes.CDLL(None).dladdr(self._multiply, info)
        return Path(os.fsdecode(info[0] or self.path)).resolve()

    @property
    def has_pclmul(self) -> bool:
        """Whether this is x86 code with the carry-less multiply instruction."""
        # A few matches turn up by chance in any binary.
        return platform.machine() == "x86_64" and len(_PCLMUL.findall(self.file.read_bytes())) > 8

    def describe(self) -> str:
        """Name the build, and on x86 say whether its code has the carry-less multiply."""
        if platform.machine() != "x86_64":
            return self.file.name
        return f"{self.file.name}, built {'with' if self.has_pclmul else 'without'} PCLMUL"

    def multiply(self, a: int, b: int, p: int) -> int:
        """Return a * b mod x^p + 1."""
        call, product = self.prepare(a, b, p)
        if call() < 0:
            raise ToolError("gf2x ran out of memory")
        return fold(int.from_bytes(product.raw, "little"), p)

    def prepare(
        self, a: int, b: int, p: int
    ) -> tuple[Callable[[], int], ctypes.Array[ctypes.c_char]]:
        """Return a call of gf2x alone, for timing, and the buffer of its unreduced product."""
        words = -(-p // (8 * _WORD))
        size = words * _WORD
        x, y = (ctypes.create_string_buffer(v.to_bytes(size, "little"), size) for v in (a, b))
        product = ctypes.create_string_buffer(2 * size)
        return functools.partial(self._multiply, product, x, words, y, words, self._pool), product


def _given(path: Path) -> str:
    inside = (file for sub in ("", "lib", ".libs") for file in (path / sub).glob("libgf2x.so*"))
    if found := path if path.is_file() else next(inside, None):
        return str(found.absolute())
    raise ValueError(f"there is no libgf2x at {path}")
