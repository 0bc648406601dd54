"""Mends XML that was pasted from a manual, as the example in Katana's own has curly quotes."""

import re
from pathlib import Path

from ...world.diagnostics import Location, Report

_TYPESET = "\xa0\u202f\u2018-\u201e"  # no-break spaces, and curly quotes
# All that is sound, up to the next tag that has such a sign outside its quoted values.
_NEXT_SPOILT_TAG = re.compile(
    rf"""(?: [^<]++ | <!--.*?(?:-->|\Z) | <!\[CDATA\[.*?(?:]]>|\Z) | <\?.*?(?:\?>|\Z)
           | <(?: [^<>"'{_TYPESET}]++ | "[^"<]*+" | '[^'<]*+' )*+> | <(?![^<>]*+>) )*+
        (?P<tag><[^<>]*+>)?""",
    re.DOTALL | re.VERBOSE,
)
_IN_TAG = re.compile(
    r"""\"[^"]*+"|'[^']*+'|(?P<space>[\xa0\u202f])"""
    r"""|[“„”](?P<double>[^“„”"]*+)[“”"]|[\u2018\u2019](?P<single>[^\u2018\u2019"]*+)\u2019"""
)


def straighten_quotes(text: str, path: Path, report: Report) -> str:
    """Well-formed XML is returned as it is."""
    if text.isascii() or not re.search(f"[{_TYPESET}]", text):
        return text
    pieces, done = [], 0
    for found in _NEXT_SPOILT_TAG.finditer(text):
        if found["tag"] and (plain := _IN_TAG.sub(_plain, found["tag"])) != found["tag"]:
            pieces += [text[done : found.start("tag")], plain]
            done = found.end()
    if pieces:
        message = "curly quotes or no-break spaces in tags were read as plain ones"
        report.warn(message, Location(str(path), pieces[0].count("\n") + 1))
    return "".join((*pieces, text[done:]))


def _plain(found: re.Match[str]) -> str:
    if found.lastgroup is None:
        return found[0]
    return " " if found["space"] else f'"{found[found.lastgroup]}"'
