"""Lists the public interface of the `pynq_pqc` that it imports, as JSON.

Run on a release, it makes that release's pin: `python interface.py > 0.1.0.json`.
"""

import argparse
import ast
import importlib
import inspect
import json
import pkgutil

import pynq_pqc
from pynq_pqc import cli, protocol


def parameters(function):
    """`a, b=, *, c=`: the names, which have defaults, and from where on they are keywords."""
    words = []
    for each in inspect.signature(function).parameters.values():
        if each.kind == each.KEYWORD_ONLY and not any(word[0] == "*" for word in words):
            words.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        words.append(stars + each.name + "=" * (each.default is not each.empty))
    return ", ".join(words)


def defined_names(module):
    """What a module defines or lists in `__all__`, but not what it merely imports."""
    yield from getattr(module, "__all__", ())
    for node in ast.parse(inspect.getsource(module) or "pass").body:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield node.name
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            for target in getattr(node, "targets", None) or [node.target]:
                yield from (each.id for each in ast.walk(target) if isinstance(each, ast.Name))


def members(name, value, module):
    """Yield each dotted name below a module's name, with its parameters if it is a function."""
    yield name, parameters(value) if inspect.isfunction(value) else None
    if not inspect.isclass(value) or value.__module__ != module.__name__:
        return
    for base in value.__mro__:
        if not base.__module__.startswith("pynq_pqc"):
            continue
        for key, member in vars(base).items():
            if key[0] != "_" or (key == "__init__" and not getattr(base, "_is_protocol", False)):
                member = getattr(value, key)
                yield f"{name}.{key}", parameters(member) if inspect.isfunction(member) else None


def names():
    found = {}
    below = [each.name for each in pkgutil.walk_packages(pynq_pqc.__path__, "pynq_pqc.")]
    for path in ["pynq_pqc", *(each for each in below if "._" not in each)]:
        module = importlib.import_module(path)
        public = sorted({name for name in defined_names(module) if name[0] != "_"})
        found[path] = dict(
            pair for name in public for pair in members(name, getattr(module, name), module)
        )
    return found


def flags():
    """Each command's arguments, with their choices."""
    found = {}
    for command in cli.COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"pynq_pqc.cli.{command}").add_arguments(parser)
        found[command] = {
            name: sorted(action.choices or ())
            for action in parser._actions
            for name in action.option_strings or [action.dest]
        }
    return found


def overlays():
    """Each shipped overlay's settings, and the words with which its bitstream describes itself."""
    return {
        each.name: {
            "clock_mhz": each.clock_mhz,
            "cores": each.cores,
            "words": protocol.encode_description(each.clock_mhz, each.cores),
        }
        for each in map(pynq_pqc.load_overlay, pynq_pqc.shipped_overlays())
    }


if __name__ == "__main__":
    parts = []
    for title, part in {"names": names(), "flags": flags(), "overlays": overlays()}.items():
        lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(part[key])}" for key in part)
        parts.append(f'"{title}": {{\n{lines}\n}}')
    print("{" + ",\n".join(parts) + "}")
