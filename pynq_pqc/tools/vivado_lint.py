"""Finds SystemVerilog that Verilator accepts and Vivado's synthesis does not. Needs ``pyslang``.

The rules come from UG901 and from Vivado's messages in public logs, whose numbers they quote.
On request it also finds what Icarus Verilog 13 refuses.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import ToolError
from . import lint_constructs
from .lint_constructs import ICARUS_RULES, kind_of, nodes_of

MAX_VARIABLE_BITS = 1_000_000
MAX_ITERATIONS = 65_536
# A larger array must be a RAM: Vivado will not make it of flip-flops.
MAX_REGISTER_ARRAY_BITS = 65_536
# slang only warns of a variable with two drivers.
_FATAL_WARNINGS = "MultipleAlwaysAssigns|MultipleContAssigns|MixedVarAssigns"

RULES = {
    "input-net": "write `input wire`; without a net type it fails under `default_nettype none "
    "(Synth 8-6735)",
    "nettype-leak": "`default_nettype is not restored to wire, so it leaks into the next file",
    "string": "Vivado has no strings in Verilog; use an integer",
    "standard": "not standard, or not Verilog in a .v file",
    "type": "this type cannot be synthesised",
    "variable-size": f"a variable may have at most {MAX_VARIABLE_BITS:,} bits (Synth 8-4556)",
    "loop-bound": "a loop's bounds must be static (Synth 8-3380)",
    "loop-length": f"a loop may run at most {MAX_ITERATIONS:,} times (Synth 8-403)",
    "constant-argument": "$clog2 needs a constant",
    "ambiguous-clock": "with two edges, the process must be one `if` on the reset (Synth 8-91)",
    "ram-reset": "a RAM cannot be reset or written all at once (Synth 8-3391)",
    "ram-ports": "a RAM has at most two write ports, each in its own process (Synth 8-3391)",
    "ram-read": "a block RAM must be read in a clocked process",
    **lint_constructs.VIVADO_RULES,
}


@dataclass(frozen=True, order=True)
class Finding:
    file: str
    line: int
    rule: str
    detail: str = ""

    def __str__(self) -> str:
        detail = f": {self.detail}" if self.detail else ""
        reason = {**RULES, **ICARUS_RULES}[self.rule]
        return f"{self.file}:{self.line}: [{self.rule}] {reason}{detail}"


def lint(
    sources: Mapping[str, str], top: str | None = None, *, icarus: bool = False
) -> list[Finding]:
    """Check files, given as text by name. With ``top``, also elaborate and check that design."""
    try:
        import pyslang
    except ImportError:
        raise ToolError("the Vivado lint needs pyslang: `pip install pyslang`") from None
    linter = _Linter(pyslang)
    trees = [linter.parse(name, text) for name, text in sources.items()]
    linter.report_all(lint_constructs.in_syntax(tree.root for tree in trees))
    if top:
        linter.elaborate(trees, top)
    return sorted(each for each in linter.findings if icarus or each.rule in RULES)


class _Linter:
    def __init__(self, pyslang: Any) -> None:
        self.slang = pyslang
        self.files = pyslang.SourceManager()
        self.findings: set[Finding] = set()
        #: The style of each array that must become a RAM, and its write ports so far.
        self.rams: dict[Any, str] = {}
        self.ports: Counter[Any] = Counter()
        self.declared: set[Any] = set()

    def report(self, location: Any, rule: str, detail: str = "") -> None:
        file, line = self.files.getFileName(location), self.files.getLineNumber(location)
        self.findings.add(Finding(file, line, rule, detail))

    def report_all(self, faults: lint_constructs.Faults) -> None:
        for location, rule in faults:
            self.report(location, rule)

    def report_errors(self, diagnostics: Any) -> None:
        engine = self.slang.DiagnosticEngine(self.files)
        for each in diagnostics:
            if each.isError() or re.search(_FATAL_WARNINGS, str(each.code)):
                self.report(each.location, "standard", engine.formatMessage(each))

    def parse(self, name: str, text: str) -> Any:
        code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", text, flags=re.DOTALL)
        if re.findall(r"`default_nettype\s+(\w+)", code)[-1:] not in ([], ["wire"]):
            self.findings.add(Finding(name, len(text.splitlines()), "nettype-leak"))
        verilog = name.endswith(".v")
        if verilog:
            text = f'`begin_keywords "1364-2001" {text}\n`end_keywords\n'
        tree = self.slang.syntax.SyntaxTree.fromText(text, self.files, name)
        self.report_errors(tree.diagnostics)
        for node in nodes_of(tree.root, "VariablePortHeader", "ParameterDeclaration"):
            if kind_of(node) == "ParameterDeclaration":
                if verilog and nodes_of(node, "StringLiteralExpression"):
                    self.report(node.sourceRange.start, "string")
            elif node.direction.valueText in ("input", "inout") and not node.varKeyword.valueText:
                self.report(node.sourceRange.start, "input-net")
        return tree

    def elaborate(self, trees: list[Any], top: str) -> None:
        ast = self.slang.ast
        options = ast.CompilationOptions()
        options.topModules = {top}
        options.maxConstexprSteps = 100_000_000
        # Xilinx's primitives are not among the sources.
        options.flags = ast.CompilationFlags.IgnoreUnknownModules
        self.compilation = ast.Compilation(self.slang.Bag([options]))
        for tree in trees:
            self.compilation.addSyntaxTree(tree)
        self.report_errors(self.compilation.getAllDiagnostics())
        for package in self.compilation.getPackages():
            for symbol in package:
                self._constructs(symbol)
        for instance in self.compilation.getRoot().topInstances:
            self._scope(instance.body)
        analysis = self.slang.analysis.AnalysisManager()
        self.compilation.freeze()
        analysis.analyze(self.compilation)
        self.report_errors(analysis.getDiagnostics())

    def _scope(self, scope: Any) -> None:
        for symbol in scope:
            kind = kind_of(symbol)
            self._constructs(symbol)
            if kind == "Instance":
                if symbol.canonicalBody is None:  # otherwise it repeats an earlier instance
                    self._scope(symbol.body)
            elif kind == "InstanceArray":
                self._scope(symbol.elements)
            elif kind in ("GenerateBlock", "GenerateBlockArray", "StatementBlock"):
                if kind != "GenerateBlock" or not symbol.isUninstantiated:
                    self._scope(symbol)
            elif kind in ("Variable", "Net"):
                self._variable(symbol)
                if symbol.initializer is not None:
                    _Process(self, symbol).expression(symbol.initializer)
            elif kind == "ContinuousAssign":
                _Process(self, symbol).expression(symbol.assignment)
            elif kind == "ProceduralBlock":
                _Process(self, symbol).statement(symbol.body)

    def _constructs(self, symbol: Any) -> None:
        self.declared.add(symbol)
        kind, code = kind_of(symbol), []
        if kind == "Parameter":
            self.report_all(lint_constructs.in_parameter(symbol))
        elif kind == "Instance":
            code = [each.expression for each in symbol.portConnections if each.expression]
            for expression in code:
                self.report_all(lint_constructs.in_connection(expression))
        elif kind in ("Variable", "Net", "ContinuousAssign", "ProceduralBlock", "Subroutine"):
            code = [symbol]
        for root in code:
            self.report_all(lint_constructs.in_code(root, self.declared))

    def _variable(self, symbol: Any) -> None:
        kind = symbol.type
        if kind.isError:
            return
        if not kind.isFixedSize or kind.isFloating:
            self.report(symbol.location, "type", f"{symbol.name} is a {kind}")
            return
        if kind.bitstreamWidth > MAX_VARIABLE_BITS:
            self.report(symbol.location, "variable-size", f"{symbol.name}")
        if kind.isUnpackedArray:
            attributes = {each.name: each for each in self.compilation.getAttributes(symbol)}
            style = attributes.get("ram_style")
            text = str(style.syntax) if style else ""
            if kind.bitstreamWidth > MAX_REGISTER_ARRAY_BITS or (style and "register" not in text):
                self.rams[symbol] = "block" if "block" in text else "any"


class _Process:
    """Walks one process, and the functions that it calls, tracking which values are static."""

    def __init__(self, linter: _Linter, symbol: Any) -> None:
        self.linter, self.symbol = linter, symbol
        self.initial = (
            kind_of(symbol) == "ProceduralBlock" and symbol.procedureKind.name == "Initial"
        )
        self.clocked = False
        self.static: set[Any] = set()
        self.counters: set[Any] = set()
        self.calls: list[Any] = []
        self.addresses: dict[Any, set[str]] = {}

    def statement(self, node: Any) -> None:
        kind = kind_of(node)
        if kind == "ForLoop":
            self._for(node)
        elif kind == "ForeachLoop":
            counters = {each.loopVar for each in node.loopDims if each.loopVar is not None}
            self.static |= counters
            self.counters |= counters
            self.statement(node.body)
        elif kind in ("WhileLoop", "DoWhileLoop", "RepeatLoop"):
            self.statement(node.body)
            if not self._is_static(node.count if kind == "RepeatLoop" else node.cond):
                self.linter.report(node.sourceRange.start, "loop-bound")
        elif kind == "VariableDeclaration":
            self._declare(node.symbol)
        elif kind == "Timed":
            self._timed(node)
        else:
            for child in self._children(node):
                walk = isinstance(child, self.linter.slang.ast.Statement)
                (self.statement if walk else self.expression)(child)

    def expression(self, root: Any) -> None:
        for node in nodes_of(root, "Assignment", "Call", "ElementSelect"):
            if kind_of(node) == "Assignment":
                self._assignment(node)
            elif kind_of(node) == "Call":
                self._call(node)
            elif not (self.clocked or self.initial):
                array = node.value.getSymbolReference()
                if self.linter.rams.get(array) == "block":
                    self.linter.report(node.sourceRange.start, "ram-read", array.name)

    def _children(self, parent: Any) -> Iterator[Any]:
        ast, children, first = self.linter.slang.ast, [], [True]

        def keep(node: Any) -> Any:
            if first and first.pop():
                return ast.VisitAction.Advance
            if isinstance(node, (ast.Statement, ast.Expression)):
                children.append(node)
            return ast.VisitAction.Skip

        parent.visit(keep)
        return iter(children)

    def _is_static(self, expression: Any) -> bool:
        action, names = self.linter.slang.ast.VisitAction, []

        def keep(node: Any) -> Any:
            if kind_of(node) in ("NamedValue", "HierarchicalValue"):
                names.append(node.symbol)
            # Such as $bits(x), which does not depend on x's value.
            query = kind_of(node) == "Call" and node.isSystemCall and self._value(node) is not None
            return action.Skip if query else action.Advance

        expression.visit(keep)
        return all(
            kind_of(each) in ("Parameter", "EnumValue") or each in self.static for each in names
        )

    def _value(self, expression: Any) -> int | None:
        value = expression.eval(self.linter.slang.ast.EvalContext(self.symbol))
        return int(value.value) if isinstance(value.value, self.linter.slang.SVInt) else None

    def _declare(self, symbol: Any) -> None:
        self.static.add(symbol)
        if symbol.initializer is not None:
            self.expression(symbol.initializer)
            if not self._is_static(symbol.initializer):
                self.static.discard(symbol)

    def _timed(self, node: Any) -> None:
        events = node.timing.events if kind_of(node.timing) == "EventList" else [node.timing]
        edges = sum(kind_of(each) == "SignalEvent" and "Edge" in each.edge.name for each in events)
        self.clocked, body = edges > 0, node.stmt
        while kind_of(body) == "Block":
            body = body.body
        if edges > 1 and kind_of(body) != "Conditional":
            self.linter.report(node.sourceRange.start, "ambiguous-clock")
        self.statement(node.stmt)

    def _for(self, node: Any) -> None:
        starts = {each: each.initializer for each in node.loopVars}
        for each in node.initializers:
            if kind_of(each) == "Assignment":
                starts[each.left.getSymbolReference()] = each.right
        self.static |= set(starts)
        self.counters |= set(starts)
        bounds = [*starts.values(), node.stopExpr, *node.steps]
        if not all(each is not None and self._is_static(each) for each in bounds):
            self.linter.report(node.sourceRange.start, "loop-bound")
        elif kind_of(node.stopExpr) == "BinaryOp" and [*map(kind_of, node.steps)] == ["UnaryOp"]:
            ends = [self._value(each) for each in (*starts.values(), node.stopExpr.right)]
            known = [each for each in ends if each is not None]
            if len(known) == 2 and abs(known[1] - known[0]) > MAX_ITERATIONS:
                self.linter.report(node.sourceRange.start, "loop-length")
        self.statement(node.body)

    def _assignment(self, node: Any) -> None:
        target = node.left.getSymbolReference()
        if target in self.static and not self._is_static(node.right):
            self.static.discard(target)
        if target not in self.linter.rams or not self.clocked:
            return
        selects = [e for e in nodes_of(node.left, "ElementSelect") if e.value.type.isUnpackedArray]
        index = selects[0].selector if selects else None
        names = [] if index is None else nodes_of(index, "NamedValue")
        if index is None or (
            self._is_static(index) and any(each.symbol in self.counters for each in names)
        ):
            self.linter.report(node.sourceRange.start, "ram-reset", target.name)
        elif not self._is_static(index):
            addresses = self.addresses.setdefault(target, set())
            self.linter.ports[target] += not addresses
            addresses.add(re.sub(r"\s", "", str(selects[0].syntax)).split("]")[0])
            if len(addresses) > 1 or self.linter.ports[target] > 2:
                self.linter.report(node.sourceRange.start, "ram-ports", target.name)

    def _call(self, node: Any) -> None:
        if node.isSystemCall:
            if node.subroutineName == "$clog2" and not self._is_static(node.arguments[0]):
                self.linter.report(node.sourceRange.start, "constant-argument")
        elif (function := node.subroutine) not in self.calls:
            for formal, actual in zip(function.arguments, node.arguments):
                (self.static.add if self._is_static(actual) else self.static.discard)(formal)
            self.static.add(function.returnValVar)
            self.calls.append(function)
            self.statement(function.body)
            self.calls.pop()
