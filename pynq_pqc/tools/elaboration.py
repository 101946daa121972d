"""Which part of a list of sources decides the circuit, so that an estimate's hash covers no more.

Checking a recorded estimate must work on a board, so ``used_code`` reads tokens and needs no tool.
It errs on the side of keeping: whatever it does not recognise counts as used.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Iterator, Mapping
from importlib import import_module
from typing import Any

from ..errors import ToolError

Tokens = tuple[str, ...]

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\])*"|::|[`$]?\w+|\S)', re.DOTALL)
_SIMULATION_ONLY = re.compile(r"^\s*`ifndef SYNTHESIS\b[^`]*`endif", re.MULTILINE)
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def used_code(sources: Mapping[str, str], top: str, idle: Collection[str] = ()) -> list[Tokens]:
    """Return the modules below ``top``, but for ``idle``, and the package items that they name."""
    modules: dict[str, Tokens] = {}
    packages: dict[str, list[Tokens]] = {}
    loose = []
    for unit in (unit for text in sources.values() for unit in _units(text)):
        if unit[0] == "module":
            modules[unit[1]] = unit
        elif unit[0] == "package":
            packages[unit[1]] = list(_items(unit[3:-1]))
        else:
            loose.append(unit)
    # Each piece of code goes with the package that it is in, if any.
    used: set[tuple[str, Tokens]] = set()
    pending = [("", unit) for unit in (*loose, modules.get(top, ()))]
    while pending:
        home, code = piece = pending.pop()
        if piece in used:
            continue
        used.add(piece)
        pending += [("", modules[name]) for name in modules.keys() & set(code) if name not in idle]
        for package in packages.keys() & {home, *code}:
            named = {c for a, b, c in zip(code, code[1:], code[2:]) if (a, b) == (package, "::")}
            if package == home or "*" in named:
                named.update(code)
            # An import outside any module serves code that is not in sight here.
            everything = "*" in named and code[0] == "import"
            pending += [
                (package, item)
                for item in packages[package]
                if everything or not _declared(item) or named & _declared(item)
            ]
    return [*loose, *sorted((home, *code) for home, code in used)]


def idle_modules(sources: Mapping[str, str], top: str, parameters: Mapping[str, int]) -> list[str]:
    """Return the modules that only untaken generate branches name. It needs ``pyslang``.

    The list stays true while the rest of the code and the parameters stay the same.
    """
    try:
        slang = import_module("pyslang")
    except ImportError:
        raise ToolError("recording an estimate needs pyslang: pip install pyslang") from None
    options = slang.ast.CompilationOptions()
    options.topModules = {top}
    options.paramOverrides = [f"{name}={value}" for name, value in parameters.items()]
    options.maxConstexprSteps = 100_000_000
    compilation = slang.ast.Compilation(slang.Bag([options]))
    text = _SIMULATION_ONLY.sub("", "\n".join(sources.values()))
    compilation.addSyntaxTree(slang.syntax.SyntaxTree.fromText(text))
    live = {name for each in compilation.getRoot().topInstances for name in _instantiated(each)}
    if top not in live:
        raise ToolError(f"pyslang cannot elaborate {top}")
    named = {code[2] for code in used_code(sources, top) if code[:2] == ("", "module")}
    return sorted(named - live)


def _instantiated(symbol: Any) -> Iterator[str]:
    kind = symbol.kind.name
    if kind == "Instance":
        yield symbol.definition.name
        members = symbol.body
    elif kind in ("InstanceArray", "GenerateBlockArray") or (
        kind == "GenerateBlock" and not symbol.isUninstantiated
    ):
        members = symbol
    else:
        return
    for member in members:
        yield from _instantiated(member)


@functools.lru_cache(maxsize=1024)
def _units(text: str) -> list[Tokens]:
    """Split a file into its modules, its packages and what lies between them."""
    units: list[list[str]] = [[]]
    for token in filter(None, _TOKEN.findall(_SIMULATION_ONLY.sub("", text))):
        if token in ("module", "package"):
            units.append([])
        units[-1].append(token)
        if token in ("endmodule", "endpackage"):
            units.append([])
    return [tuple(unit) for unit in units if unit]


def _items(body: Tokens) -> Iterator[Tokens]:
    """Split a package's body into its declarations."""
    if any(token.startswith("`") for token in body):
        # A directive can change what any later item means.
        yield ("`", *body)
        return
    start = depth = 0
    for end, token in enumerate(body, 1):
        depth += _NESTING.get(token, 0)
        if token == ("endfunction" if body[start] == "function" else ";") and not depth:
            yield body[start:end]
            start = end
    if body[start:]:
        yield body[start:]


@functools.lru_cache(maxsize=1024)
def _declared(item: Tokens) -> frozenset[str]:
    """The names that a package item may declare; none if it is of an unknown kind."""
    depth, outer = 0, []
    for token in item:
        if not depth:
            outer.append(token)
        depth += _NESTING.get(token, 0)
    before = list(zip(outer, outer[1:]))
    if item[0] in ("localparam", "parameter"):
        return frozenset(name for name, mark in before if mark in ("=", "["))
    if item[0] == "function":
        return frozenset([next(name for name, mark in before if mark in ("(", ";"))])
    if item[0] == "typedef":
        members = [name for mark, name in zip(item, item[1:]) if mark in ("{", ",")]
        names = [name for name, mark in before if mark in (";", "[")]
        return frozenset(names + (members if "enum" in item else []))
    return frozenset()
