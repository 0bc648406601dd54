"""Write io/web/runtime/lowered.d.ts: the types of what io/web/program.py gives the JavaScript.

Run it after changing a kind of term or an entry of the program, with a Python that has numpy.
"""

import argparse
import sys
from collections.abc import Mapping
from enum import Enum
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / "io" / "web" / "runtime" / "lowered.d.ts"

_HEAD = """\
// Written by tools/program_types.py. What io/web/program.py makes of a lowered program.
// biome-ignore-all format: it is generated

type Term<Kind extends keyof Kinds = keyof Kinds> = Kinds[Kind];
"""
_PLAIN = {bool: "boolean", int: "number", float: "number", str: "string", NoneType: "null"}
_RENAMED = {"Body": "BodySettings"}  # browsers have a `Body` of their own


class Declarations:
    def __init__(self) -> None:
        self.program = import_module("worldcue.io.web.program")
        self.terms = import_module("worldcue.world.logic.terms")
        self.named: dict[str, str] = {}

    def text(self) -> str:
        kinds = [kind for kind in self.terms.KINDS.values() if not self.is_event(kind)]
        # Behaviours are written out before a world is lowered.
        kinds = [kind for kind in kinds if not kind.__module__.endswith(".behaviours")]
        lines = sorted(f"  {kind.__name__}: {self.term(kind)};\n" for kind in kinds)
        self.type(self.program.ProgramData)
        rest = (text for _, text in sorted(self.named.items()))
        return "\n".join([_HEAD, f"interface Kinds {{\n{''.join(lines)}}}\n", *rest])

    def is_event(self, kind: type) -> bool:
        return issubclass(kind, self.program.Event)

    def term(self, kind: Any) -> str:
        form = self.terms.Form
        by_form = dict.fromkeys((form.NODE, form.FILE, form.CLIP), int)
        by_form[form.NAME] = self.program.Reference
        hints = get_type_hints(kind)
        parts = [
            f"{published}: {self.type(by_form.get(kind.declared[name].form, hints[name]))}"
            for name, published in self.program.published_fields(kind).items()
        ]
        return "{ " + "; ".join([f'kind: "{kind.__name__}"', *parts]) + " }"

    def fields(self, record: type) -> list[str]:
        hints, found = get_type_hints(record), []
        for name, published in self.program.published_fields(record).items():
            text = self.type(hints[name])
            mark = "?" if text.endswith(" | null") else ""
            found.append(f"{published}{mark}: {text.removesuffix(' | null')}")
        return found

    def type(self, hint: Any) -> str:
        origin, parts = get_origin(hint), get_args(hint)
        if origin in (Union, UnionType):
            return " | ".join(dict.fromkeys(map(self.type, parts)))
        if origin is Literal:
            return " | ".join(f'"{part}"' for part in parts)
        if origin is Mapping:
            return f"Readonly<Record<{self.type(parts[0])}, {self.type(parts[1])}>>"
        if origin is tuple and parts[-1] is not ... and set(parts) != {float}:
            return f"readonly [{', '.join(map(self.type, parts))}]"
        if origin in (tuple, list):
            return f"ReadonlyArray<{self.type(parts[0])}>"
        return _PLAIN.get(hint) or self.name(hint)

    def name(self, cls: Any) -> str:
        """Declares it too, the first time."""
        program, terms = self.program, self.terms
        if self.is_event(cls) or cls is program.Joint:
            return self.name(program.JointData if cls is program.Joint else program.Occurrence)
        if cls is terms.Term:
            return "Term"
        if cls in terms.KINDS.values():
            return f'Term<"{cls.__name__}">'
        name = "Shape" if cls in get_args(program.Shape) else cls.__name__
        name = _RENAMED.get(name, name)
        if name not in self.named:
            self.named[name] = ""  # it may hold itself
            self.named[name] = self.declaration(name, cls)
        return name

    def declaration(self, name: str, cls: Any) -> str:
        if issubclass(cls, Enum):
            choices = [f'"{choice.value}"' for choice in cls]
        elif issubclass(cls, self.terms.Term):
            choices = sorted({self.name(kind) for kind in self.terms.kinds_of(cls)})
        elif name == "Shape":
            choices = list(map(self.shape, get_args(self.program.Shape)))
        else:
            lines = "".join(f"  readonly {field};\n" for field in self.fields(cls))
            return f"interface {name} {{\n{lines}}}\n"
        return f"type {name} =" + "".join(f"\n  | {choice}" for choice in choices) + ";\n"

    def shape(self, cls: Any) -> str:
        tag = f'figure: "{self.program.figure_of(cls)}"'
        return "{ " + "; ".join([tag, *self.fields(cls)]) + " }"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    # The checkout is the package, whatever its folder is called.
    spec = spec_from_file_location("worldcue", ROOT / "__init__.py")
    assert spec is not None
    sys.modules["worldcue"] = module_from_spec(spec)
    TARGET.write_text(Declarations().text(), newline="\n")


if __name__ == "__main__":
    main()
