"""Finds legal SystemVerilog constructs that Vivado or Icarus is known to refuse.

Each check takes pyslang's nodes, and yields a location and a rule's name for each fault.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from typing import Any

Faults = Iterator[tuple[Any, str]]

VIVADO_RULES = {
    "recursion": "a block design refuses a module that has itself below it; name each level",
    "forward-reference": "a generate block may be read only after it; reorder, or use an array",
    "hierarchical-write": "assign a signal in its own block, and read the other block from there",
    "enum-concatenation": "an enum cannot be assigned inside a concatenation; assign it alone",
}
ICARUS_RULES = {
    "keyed-pattern": "Icarus has no '{name: value} or '{default: value}; assign each part",
    "inside": "Icarus has no `inside`; compare with each value",
    "packed-parameter": "Icarus has no parameter of two packed dimensions; use one vector",
    "enum-choice": "Icarus needs a cast, or an `if`, to assign `c ? A : B` to an enum",
    "array-copy": "Icarus cannot copy an array of one element, or connect a row; assign elements",
    "nested-select": "Icarus cannot select within a packed element whose index varies; copy it",
}


def kind_of(node: Any) -> str:
    return str(node.kind.name)


def nodes_of(root: Any, *kinds: str) -> list[Any]:
    """Return the nodes of these kinds at or below ``root``."""
    found = []

    def keep(node: Any) -> None:
        if kind_of(node) in kinds:
            found.append(node)

    root.visit(keep)
    return found


def in_syntax(roots: Iterable[Any]) -> Faults:
    """Check parsed files, including generate branches that a design does not take."""
    uses: dict[str, list[Any]] = {}
    for root in roots:
        for module in nodes_of(root, "ModuleDeclaration"):
            instances = nodes_of(module, "HierarchyInstantiation")
            uses[module.header.name.valueText] = [each.type for each in instances]
        for node in nodes_of(root, "StructuredAssignmentPattern"):
            yield node.sourceRange.start, "keyed-pattern"
        for node in nodes_of(root, "InsideExpression", "CaseStatement"):
            if kind_of(node) == "InsideExpression" or node.matchesOrInside.valueText == "inside":
                yield node.sourceRange.start, "inside"
    for module, names in uses.items():
        for name in names:
            if module in _modules_from(name.valueText, uses):
                yield name.location, "recursion"


def in_parameter(symbol: Any) -> Faults:
    kind = symbol.type.canonicalType
    if kind.isPackedArray and kind.elementType.bitWidth > 1:
        yield symbol.location, "packed-parameter"


def in_connection(expression: Any) -> Faults:
    target = expression.left if kind_of(expression) == "Assignment" else expression
    if kind_of(target) == "ElementSelect" and target.type.isUnpackedArray:
        yield target.sourceRange.start, "array-copy"


def in_code(root: Any, declared: Container[Any]) -> Faults:
    """Check elaborated code. ``declared`` holds the symbols that were elaborated before it."""
    for node in nodes_of(root, "HierarchicalValue", "Assignment", "ElementSelect", "RangeSelect"):
        if kind_of(node) == "Assignment":
            yield from _in_assignment(node, root)
        elif kind_of(node) == "HierarchicalValue":
            if node.symbol not in declared:
                yield node.sourceRange.start, "forward-reference"
        elif _is_varying_packed_element(node.value):
            yield node.sourceRange.start, "nested-select"


def _modules_from(top: str, uses: dict[str, list[Any]]) -> set[str]:
    found, waiting = set(), [top]
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += [name.valueText for name in uses.get(module, [])]
    return found


def _in_assignment(node: Any, root: Any) -> Faults:
    place = node.left.sourceRange.start
    for target in _targets(node.left):
        if kind_of(node.left) == "Concatenation" and target.type.isEnum:
            yield place, "enum-concatenation"
        while kind_of(target) in ("ElementSelect", "RangeSelect", "MemberAccess"):
            target = target.value
        if kind_of(target) == "HierarchicalValue":
            yield place, "hierarchical-write"
    kind, continuous = node.left.type.canonicalType, kind_of(root) == "ContinuousAssign"
    if kind.isEnum and kind_of(node.right) == "ConditionalOp" and not continuous:
        yield place, "enum-choice"
    if kind.isUnpackedArray and continuous and kind.fixedRange.width == 1:
        yield place, "array-copy"


def _targets(left: Any) -> list[Any]:
    if kind_of(left) != "Concatenation":
        return [left]
    return [target for operand in left.operands for target in _targets(operand)]


def _is_varying_packed_element(node: Any) -> bool:
    if kind_of(node) != "ElementSelect" or not node.value.type.isIntegral:
        return False
    names = nodes_of(node.selector, "NamedValue", "HierarchicalValue")
    return any(kind_of(each.symbol) not in ("Parameter", "EnumValue") for each in names)
