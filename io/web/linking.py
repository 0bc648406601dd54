"""Joins the runtime's modules into one script, since neither a Script node nor a page on disk
can import a file.

It knows the forms that the runtime uses: `import { a } from`, `import * as a from`, and `export`
before a `const`, `function` or `class`. There are no cycles.
"""

import re
from pathlib import Path

RUNTIME = Path(__file__).with_name("runtime")

_IMPORT = re.compile(r'^import (?:\* as )?([^;"]+) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|class|(?:async )?function) (\w+))", re.MULTILINE)


def link(entry: str) -> str:
    """An expression whose value holds what a module exports."""
    modules: dict[str, str] = {}
    last = _add(RUNTIME / entry, modules)
    body = "".join(modules.values())
    return f'(() => {{\n"use strict";\nconst modules = {{}};\n\n{body}return {last};\n}})()'


def _add(path: Path, modules: dict[str, str]) -> str:
    """Add a module after those that it imports, and return the expression for it."""
    key = f'modules["{path.resolve().relative_to(RUNTIME.resolve()).as_posix()}"]'
    if key not in modules:
        text = path.read_text(encoding="utf-8")
        text = _IMPORT.sub(lambda m: f"const {m[1]} = {_add(path.parent / m[2], modules)};", text)
        names = ", ".join(found[2] for found in _EXPORT.finditer(text))
        text = _EXPORT.sub(r"\1", text)
        modules[key] = f"{key} = (() => {{\n{text}return {{ {names} }};\n}})();\n\n"
    return key
