"""Reads materials from scripts that may import and inherit from one another."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from ...world.diagnostics import InputError, Location, Report
from ...world.space.materials import Material, Texture, TextureUse
from ..disk.text import read_text
from .inheritance import Budget, Flattener, variables_in
from .resources import IMAGE_SUFFIXES, ResourceFolders
from .scripts import MAX_FAULTS, Statement, parse, printed
from .shading import to_material

MAX_MATERIALS = 10_000  # in one script
_SEARCH_STEPS = 30  # looking for a file is as much work as this many words


@dataclass(frozen=True, slots=True)
class MaterialScript:
    blocks: dict[str, Statement]  # the top-level ones, by name
    materials: dict[str, Statement]
    imports: list[Statement]
    variables: dict[str, str]
    problems: Report


class MaterialLibrary:
    """Finds materials in scripts. Each fault is a warning, so a bad material spoils no other."""

    def __init__(self, folder: Path, root: Path | None, report: Report) -> None:
        self.resources, self.report = ResourceFolders(folder, root), report
        self._scripts: dict[Path, MaterialScript] = {}
        self._imported: dict[Path, list[Path]] = {}
        self._everywhere: dict[str, Statement] | None = None
        self._budget = Budget()
        self._flattener = Flattener(self._find_block, self._budget, report)

    def script(self, path: Path) -> MaterialScript:
        """Raises InputError if the file cannot be read at all."""
        if path not in self._scripts:
            problems = Report()
            statements = parse(read_text(path, problems), str(path), problems)
            blocks = [found for found in statements if found.body is not None]
            materials = {
                found.name: found
                for found in reversed(blocks)  # of two of one name, OGRE keeps the first
                if found.keyword == "material" and not found.abstract
            }
            if len(materials) > MAX_MATERIALS:
                message = f"the script has more than the limit of {MAX_MATERIALS:,} materials"
                raise InputError(message, Location(str(path)))
            loose = [s for s in statements if s.body is None and s.keyword not in ("import", "set")]
            note = problems.warn if blocks else problems.error  # or it is no script at all
            for found in loose[:MAX_FAULTS]:
                note(f"'{found.words[0][:40]}' is outside any block", found.where)
            self._scripts[path] = MaterialScript(
                {found.name: found for found in blocks},
                dict(sorted(materials.items(), key=lambda pair: pair[1].span)),
                [found for found in statements if found.keyword == "import"],
                variables_in(statements),
                problems,
            )
        return self._scripts[path]

    def all_in(self, path: Path) -> dict[str, Material]:
        script = self.script(path)
        self._pass_on(script.problems)
        return {name: self._material(block) for name, block in script.materials.items()}

    def named(self, names: Iterable[str], first: Path) -> dict[str, Material]:
        """The materials that any script in reach defines. The script called `first` goes first."""
        wanted, found = set(names) - {""}, {}
        paths = sorted(self.resources.scripts(), key=lambda p: p.name.lower() != first.name.lower())
        problems = Report()
        for path in paths:
            if not wanted:
                break
            script = self._lenient(path, problems)
            problems.extend(script.problems.diagnostics)
            for name in sorted(wanted.intersection(script.materials)):
                self._pass_on(script.problems)
                found[name] = self._material(script.materials[name])
                wanted.remove(name)
        if wanted:  # a faulty script may be why
            self._pass_on(problems)
        return found

    def _lenient(self, path: Path, problems: Report) -> MaterialScript:
        try:
            return self.script(path)
        except InputError as error:
            problems.extend(error.diagnostics)
            return MaterialScript({}, {}, [], {}, Report())

    def _pass_on(self, problems: Report) -> None:
        for found in problems.diagnostics:
            self.report.warn(found.message, found.where)

    def _material(self, block: Statement) -> Material:
        problems = Report()
        try:
            variables = self.script(Path(block.where.file)).variables
            flat = self._flattener.flatten(block, variables)
            text = "\n".join(map(printed, [*self._needed_by(flat), flat]))
            material = to_material(flat, problems)
            self._budget.spend(_SEARCH_STEPS * len(material.textures), block)
        except InputError as error:
            problems.extend(error.diagnostics)
            self._pass_on(problems)
            return Material(block.name, missing=True)
        self._pass_on(problems)
        textures = tuple(self._found(texture, block.where) for texture in material.textures)
        return replace(material, textures=textures, script=text)

    def _needed_by(self, flat: Statement) -> list[Statement]:
        """The programs and samplers that a block refers to, where its script declares them."""
        needed: dict[str, Statement] = {}
        pending = [flat]
        for block in pending:
            for user in block.walk():
                refers = user.keyword.endswith("_ref") or user.keyword == "delegate"
                if refers and user.name not in needed:
                    found = self._script_of(user).blocks.get(user.name)
                    if found is not None and found.keyword != "material":
                        needed[user.name] = self._flattener.flatten(found, {})
                        pending.append(needed[user.name])
        return list(needed.values())[::-1]

    def _script_of(self, statement: Statement) -> MaterialScript:
        return self.script(Path(statement.where.file))

    def _found(self, texture: Texture, where: Location) -> Texture:
        file = self.resources.find(texture.reference, where, self.report)
        suffix = PureWindowsPath(texture.reference).suffix.lower()
        if file is not None and file.suffix.lower() in IMAGE_SUFFIXES:
            return replace(texture, file=file)
        if suffix or texture.use is not TextureUse.OTHER:  # or else the game makes it as it runs
            self.report.warn(
                f"the texture '{texture.reference}' is not found; its name is kept", where
            )
        return texture

    def _find_block(self, name: str, user: Statement) -> Statement | None:
        paths = [Path(user.where.file)]
        seen = set(paths)
        for path in paths:
            found = self._lenient(path, Report()).blocks.get(name)
            if found is not None and found is not user:
                return found
            paths += [new for new in self._imports_of(path) if new not in seen]
            seen.update(paths)
        # Before version 1.6, a base needed no import.
        if self._everywhere is None:
            scripts = [self._lenient(path, Report()) for path in self.resources.scripts()]
            self._everywhere = {n: b for found in scripts[::-1] for n, b in found.blocks.items()}
        return self._everywhere.get(name)

    def _imports_of(self, path: Path) -> list[Path]:
        if path not in self._imported:
            files = []
            for line in self._lenient(path, Report()).imports:
                self._budget.spend(_SEARCH_STEPS, line)
                name = "".join(line.values[-1:])
                if file := self.resources.find(name, line.where, self.report):
                    files.append(file)
                else:
                    self.report.warn(f"the imported script '{name}' is not found", line.where)
            self._imported[path] = list(dict.fromkeys(files))
        return self._imported[path]
