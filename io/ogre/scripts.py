"""The syntax of OGRE's scripts: lines of words, some of which open a block."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...world.diagnostics import NOWHERE, InputError, Location, Report

MAX_DEPTH = 32
MAX_WORDS = 2_000_000
MAX_WORD_LENGTH = 4096
MAX_FAULTS = 100

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))
      | (?P<mark>[{}\n])
      | (?P<word>["“”][^"“”\n]*["“”]? | (?:[^\s{}/]|/(?!/))++)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Statement:
    """A property, or with a `body` a block. Words keep their quotes."""

    words: tuple[str, ...]
    body: tuple["Statement", ...] | None = None
    bases: tuple[str, ...] = ()  # the blocks that it inherits from
    abstract: bool = False
    where: Location = field(default=NOWHERE, compare=False)
    span: tuple[int, int] = field(default=(0, 0), compare=False)  # in the script's text

    @property
    def keyword(self) -> str:
        return self.words[0].lower()

    @property
    def values(self) -> list[str]:
        return [word.strip('"') for word in self.words[1:]]

    @property
    def name(self) -> str:
        return self.words[1].strip('"') if len(self.words) > 1 else ""

    def blocks(self, keyword: str) -> list["Statement"]:
        return [s for s in self.body or () if s.body is not None and s.keyword == keyword]

    def setting(self, *keywords: str) -> "Statement | None":
        """The property that counts, which is the last."""
        found = (s for s in reversed(self.body or ()) if s.body is None and s.keyword in keywords)
        return next(found, None)

    def get(self, *keywords: str) -> list[str]:
        found = self.setting(*keywords)
        return found.values if found else []

    def put(self, keyword: str, *values: str) -> "Statement":
        """The block with a property set, or without it if there are no values."""
        body = list(self.body or ())
        places = {i for i, s in enumerate(body) if s.body is None and s.keyword == keyword}
        first_block = next((i for i, s in enumerate(body) if s.body is not None), len(body))
        body = [s for index, s in enumerate(body) if index not in places]
        if values:
            body.insert(min(places, default=first_block), Statement((keyword, *values)))
        return replace(self, body=tuple(body))

    def swap(self, old: "Statement | None", new: "Statement | None") -> "Statement":
        """The block with one statement changed. Without `old` it adds, without `new` it removes."""
        body = [new if found is old else found for found in (*(self.body or ()), None)]
        return replace(self, body=tuple(found for found in body if found is not None))

    def walk(self) -> Iterator["Statement"]:
        yield self
        for statement in self.body or ():
            yield from statement.walk()


def word(text: str) -> str:
    """The text as one word of a script, which has no way to hold a quote or a line break."""
    text = re.sub(r'["“”]', "'", re.sub(r"[\x00-\x1f]", " ", text))
    return text if re.fullmatch(r"(?!/\*)(?:[^\s{}:$/]|/(?!/))++", text) else f'"{text}"'


def split_words(text: str) -> list[str]:
    return [_straight(found["word"]) for found in _TOKEN.finditer(text) if found["word"]]


def _straight(text: str) -> str:
    return '"' + text.strip('"“”') + '"' if text[0] in '"“”' else text


def printed(statement: Statement, indent: str = "") -> str:
    head = f"{indent}{' '.join(statement.words)}\n"
    if statement.body is None:
        return head
    body = "".join(printed(found, indent + "    ") for found in statement.body)
    return f"{head}{indent}{{\n{body}{indent}}}\n"


def parse(text: str, file: str, report: Report) -> tuple[Statement, ...]:
    """The script's statements. As in OGRE, a brace out of place spoils nothing else.

    That is a warning. Only a script that ends inside a block, as if cut short, gets an error.
    """
    return _Parser(file, report).parse(text)


class _Parser:
    def __init__(self, file: str, report: Report) -> None:
        self.file, self.report = file, report
        self.open: list[tuple[Statement, list[Statement]]] = [(Statement(("script",)), [])]
        self.words: list[str] = []
        self.line = 1
        self.start = self.faults = 0

    def parse(self, text: str) -> tuple[Statement, ...]:
        for count, token in enumerate(_TOKEN.finditer(text)):
            if count > MAX_WORDS:
                message = f"the script has more than the limit of {MAX_WORDS:,} words"
                raise InputError(message, Location(self.file))
            if token["word"]:
                if len(token["word"]) > MAX_WORD_LENGTH:
                    raise InputError(
                        f"a word is longer than the limit of {MAX_WORD_LENGTH}", self.here
                    )
                self.start = self.start if self.words else token.start()
                self.words.append(_straight(token["word"]))
            elif token["mark"] or "\n" in token[0]:
                self.end_line()
                if token["mark"] == "{":
                    self.open_block(token.start())
                elif token["mark"] == "}":
                    self.close_block(token.end())
                self.line += token[0].count("\n")
        self.end_line()
        self.close_all(len(text), is_cut_short=True)
        return tuple(self.open[0][1])

    @property
    def here(self) -> Location:
        return Location(self.file, self.line)

    def fault(self, message: str, where: Location, is_error: bool = False) -> None:
        (self.report.error if is_error else self.report.warn)(message, where)
        self.faults += 1
        if self.faults > MAX_FAULTS:
            raise InputError(f"{message}, and there are over {MAX_FAULTS} such faults", where)

    def end_line(self) -> None:
        if self.words:
            found = Statement(tuple(self.words), where=self.here, span=(self.start, self.start))
            self.open[-1][1].append(found)
            self.words = []

    def open_block(self, at: int) -> None:
        siblings = self.open[-1][1]
        if siblings and siblings[-1].body is None:
            head = siblings.pop()
            if head.words[0].startswith(":") and siblings and siblings[-1].body is None:
                first = siblings.pop()  # the base is on a line of its own
                head = replace(first, words=first.words + head.words)
        else:
            self.fault("this '{' has no name before it", self.here)
            head = Statement(("unnamed",), where=self.here, span=(at, at))
        head = _as_header(head)
        if head.keyword == "material":
            self.close_all(head.span[0])
        if len(self.open) > MAX_DEPTH:
            raise InputError(f"blocks nest deeper than the limit of {MAX_DEPTH}", self.here)
        self.open.append((head, []))

    def close_block(self, end: int) -> None:
        if len(self.open) == 1:
            self.fault("this '}' closes nothing", self.here)
            return
        head, body = self.open.pop()
        self.open[-1][1].append(replace(head, body=tuple(body), span=(head.span[0], end)))

    def close_all(self, end: int, is_cut_short: bool = False) -> None:
        if len(self.open) > 1:
            head = self.open[1][0]
            message = f"'{' '.join(head.words)[:80]}' lacks a closing '}}'"
            self.fault(message, head.where, is_cut_short)
        while len(self.open) > 1:
            self.close_block(end)


def _as_header(line: Statement) -> Statement:
    words = [
        piece
        for found in line.words
        for piece in ([found] if found[0] == '"' else re.findall(r":|[^:]+", found))
    ]
    abstract = words[0] == "abstract" and len(words) > 1
    words = words[abstract:]
    colon = words.index(":", 1) if ":" in words[1:] else len(words)
    bases = tuple(found.strip('"') for found in words[colon:] if found != ":")
    return replace(line, words=tuple(words[:colon]), bases=bases, abstract=abstract)
