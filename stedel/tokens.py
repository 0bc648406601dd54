"""Splits text into words, numbers, signs and comments. The parser says which words are keywords."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import islice

from lark import Token

from ..world.diagnostics import InputError, Location
from .grammar import grammar

MAX_WORDS = 2_000_000  # each takes some 500 bytes in the parser's tree
MAX_WORD_LENGTH = 100_000

QUOTES = '"“„”'
# What word processors put in the place of a minus.
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), "-")


@dataclass(frozen=True, slots=True)
class Comment:
    """With its `#`. An empty one stands for a blank line."""

    text: str
    line: int
    alone: bool  # nothing else is on its line


@dataclass(frozen=True)
class Source:
    file: str
    lines: list[str]
    tokens: list[Token]  # of the types NAME, NUMBER, STRING and SIGN
    comments: list[Comment]

    def locate(self, token: Token) -> Location:
        line = token.line or 1
        return Location(self.file, line, token.column or 1, self.lines[line - 1])


@cache
def _pattern() -> re.Pattern[str]:
    name, number, string = (
        grammar().lark.get_terminal(terminal).pattern.to_regexp()
        for terminal in ("NAME", "NUMBER", "STRING")
    )
    return re.compile(
        rf"(?P<COMMENT>#.*)|(?P<NUMBER>(?>{number})(?:(?!{name})|(?=(?i:sec)\b)))"
        rf"|(?P<NAME>{name})|(?P<STRING>{string})"
        # An unclosed quote takes the rest of its line, or each later one would search it again.
        rf"|(?P<SIGN>[{QUOTES}].*|[<>=!]=|<>|[^\s\u200b\ufeff])"
    )


def scan(text: str, file: str) -> Source:
    if len(text) > MAX_WORDS and any(islice(_pattern().finditer(text), MAX_WORDS, None)):
        raise InputError(f"the text has more than {MAX_WORDS:,} words and signs", Location(file))
    lines = unicodedata.normalize("NFC", text).replace("\r\n", "\n").split("\n")
    tokens: list[Token] = []
    comments: list[Comment] = []
    for number, line in enumerate(lines, 1):
        before = len(tokens)
        if not line.strip() and number > 1 and lines[number - 2].strip():
            comments.append(Comment("", number, True))
        for match in _pattern().finditer(line):
            kind, value = match.lastgroup or "", match[0]
            if kind == "COMMENT":
                comments.append(Comment(value.rstrip(), number, len(tokens) == before))
            elif len(value) > MAX_WORD_LENGTH and kind != "SIGN":
                where = Location(file, number, match.start() + 1, line)
                raise InputError(f"this has more than {MAX_WORD_LENGTH:,} letters", where)
            else:
                value = value.translate(_DASHES) if kind == "SIGN" else value
                tokens.append(Token(kind, value, len(tokens), number, match.start() + 1))
    return Source(file, lines, tokens, comments)


def unquote(token: str) -> str:
    """Only a quote and a backslash are escaped, so a Windows path can be written as it is."""
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token[0] == '"' else token[1:-1]
