"""Mends XML that an editor, a word processor or a web page has spoilt in one of the usual ways."""

import re

from .text import encoding_of

_DECLARED = re.compile(rb"\s*<\?xml[^>]*?encoding\W+([\w.-]+)")
_DECLARATION = re.compile(r"\A\s*+<\?xml[^>]*>")
_SUSPECT = re.compile(r"[\xa0\u202f\u2018-\u201e]")
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|(?P<tag><[^<>]*+>)", re.DOTALL)
_IN_TAG = re.compile(
    r"""\"[^"]*+"|'[^']*+'|(?P<space>[\xa0\u202f])"""
    r"""|[“„”](?P<double>[^“„”"]*+)[“”"]|[\u2018\u2019](?P<single>[^\u2018\u2019"]*+)\u2019"""
)


def mended(data: bytes) -> bytes:
    """As UTF-8, with its lines where they were. Raises UnicodeError or LookupError."""
    encoding, declared = encoding_of(data), _DECLARED.match(data)
    # A declaration that reads as ASCII is not in UTF-16, whatever it says.
    if declared and not declared[1].lower().startswith(b"utf"):
        encoding = declared[1].decode()
    text = data.decode(encoding).rstrip("\x1a")
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text)
    if _SUSPECT.search(text):
        text = _TAG.sub(lambda tag: _IN_TAG.sub(_plain, tag[0]) if tag["tag"] else tag[0], text)
    return text.encode()


def _plain(found: re.Match[str]) -> str:
    if found.lastgroup is None:
        return found[0]
    return " " if found["space"] else f'"{found[found.lastgroup]}"'
