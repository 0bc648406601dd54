"""Works inheritance, variables and texture aliases into a block, so that it stands alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from ...world.diagnostics import InputError, Report
from .scripts import MAX_DEPTH, Statement, split_words, word

MAX_STEPS = 2_000_000
_BLOCK_STEPS = 8  # a block is as much work as this many words


@dataclass(slots=True)
class Budget:
    """Limits how far all scripts read at once expand, as a few lines can inherit to billions."""

    spent: int = 0

    def spend(self, steps: int, statement: Statement) -> None:
        self.spent += steps
        if self.spent > MAX_STEPS:
            message = f"the scripts expand to more than the limit of {MAX_STEPS:,} words"
            raise InputError(message, statement.where)


class Flattener:
    def __init__(
        self, find: Callable[[str, Statement], Statement | None], budget: Budget, report: Report
    ) -> None:
        """`find` gives the top-level block of a name, as seen from a statement."""
        self.find, self.budget, self.report = find, budget, report

    def flatten(self, block: Statement, variables: Mapping[str, str]) -> Statement:
        block = self.substitute(self.inherit(block, 0), variables)
        aliases = {
            found.values[0]: found.values[1]
            for found in block.body or ()
            if found.keyword == "set_texture_alias" and len(found.values) > 1
        }
        return _with_aliases(block.put("set_texture_alias"), aliases) if aliases else block

    def inherit(self, block: Statement, depth: int) -> Statement:
        self.budget.spend(len(block.words), block)
        if block.body is None:
            return block
        self.budget.spend(_BLOCK_STEPS, block)
        if depth > 2 * MAX_DEPTH:
            raise InputError(f"'{block.name}' inherits from itself, or too deeply", block.where)
        result = replace(block, body=tuple(self.inherit(found, depth + 1) for found in block.body))
        for name in reversed(block.bases):
            base = self.find(name, block)
            if base is None:
                self.report.warn(f"'{name}', which this inherits from, is not found", block.where)
            else:
                result = self.overlay(self.inherit(base, depth + 1), result, frozenset())
        return replace(result, bases=(), abstract=False)

    def overlay(self, base: Statement, own: Statement, outer: frozenset[str]) -> Statement:
        """`own` on top of `base`. As in OGRE, a variable in `outer` beats one set in `base`."""
        outer |= set(variables_in(own.body or ()))
        visible = outer.union(variables_in(base.body or ()))
        theirs = [found for found in base.body or () if found.body is not None]
        mine = list(_expand_patterns([s for s in own.body or () if s.body is not None], theirs))
        self.budget.spend(
            len(theirs) * len(own.body or ()) + len(mine) + len(visible) + _BLOCK_STEPS, own
        )
        pairs = _pair(theirs, mine)
        # An inherited block that nothing overrides goes after the last one that was overridden.
        before: list[Statement] = []
        after: dict[int, list[Statement]] = {}
        latest = before
        for index, block in enumerate(theirs):
            if index in pairs:
                mine[pairs[index]] = self.overlay(block, mine[pairs[index]], visible)
                latest = after[pairs[index]] = []
            else:
                latest.append(block)
        inherited = (s for s in base.body or () if not (s.keyword == "set" and s.name in outer))
        settings = [found for found in (*inherited, *(own.body or ())) if found.body is None]
        blocks = [found for i, block in enumerate(mine) for found in (block, *after.get(i, ()))]
        return replace(own, body=(*settings, *before, *blocks))

    def substitute(self, block: Statement, variables: Mapping[str, str]) -> Statement:
        words = (block.words[0], *self.expand(block.words[1:], variables, block, 0))
        if block.body is None:
            return replace(block, words=words)
        if own := variables_in(block.body):
            self.budget.spend(len(variables), block)
            variables = {**variables, **own}
        body = (self.substitute(found, variables) for found in block.body if found.keyword != "set")
        return replace(block, words=words, body=tuple(body))

    def expand(
        self, words: Iterable[str], variables: Mapping[str, str], user: Statement, depth: int
    ) -> Iterator[str]:
        for found in words:
            self.budget.spend(1 + len(found) // 16, user)
            if not found.startswith("$"):
                yield found
            elif found not in variables:
                self.report.warn(f"the variable {found} is not set", user.where)
            elif depth > MAX_DEPTH:
                raise InputError(f"the variable {found} is made of itself", user.where)
            else:
                self.budget.spend(len(variables[found]) // 16, user)
                yield from self.expand(split_words(variables[found]), variables, user, depth + 1)


def variables_in(body: Iterable[Statement]) -> dict[str, str]:
    return {found.name: " ".join(found.values[1:]) for found in body if found.keyword == "set"}


def _expand_patterns(mine: list[Statement], theirs: list[Statement]) -> Iterator[Statement]:
    """A block with * in its name overrides every inherited one that fits."""
    for block in mine:
        if "*" not in block.name:
            yield block
            continue
        pattern = block.name.replace("[", "[[]").replace("?", "[?]")
        for found in theirs:
            if found.keyword == block.keyword and fnmatchcase(found.name, pattern):
                yield replace(block, words=found.words)


def _pair(theirs: list[Statement], mine: list[Statement]) -> dict[int, int]:
    """Match `mine` to the inherited blocks that they override: by name, or else by order."""
    free: dict[tuple[str, str], list[int]] = {}
    for index, block in reversed(list(enumerate(theirs))):
        free.setdefault((block.keyword, block.name), []).append(index)
    pairs, floor = {}, 0
    for index, block in enumerate(mine):
        candidates = free.get((block.keyword, block.name), [])
        while not block.name and candidates and candidates[-1] < floor:
            candidates.pop()
        if candidates:
            pairs[chosen := candidates.pop()] = index
            floor = max(floor, chosen) if block.name else floor
    return pairs


def _with_aliases(block: Statement, aliases: Mapping[str, str]) -> Statement:
    if block.body is None:
        return block
    if block.keyword != "texture_unit":
        return replace(block, body=tuple(_with_aliases(found, aliases) for found in block.body))
    alias = (block.get("texture_alias") or [block.name])[0]
    if alias not in aliases:
        return block
    return block.put("texture", word(aliases[alias]), *map(word, block.get("texture")[1:]))
