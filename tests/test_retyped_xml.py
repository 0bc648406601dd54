"""XML as people save it, or paste it from a page, is the clean file's tree."""

import re
from xml.etree import ElementTree

import pytest
from lxml import etree

from worldcue.io.disk.xml import parse_xml
from worldcue.world.diagnostics import InputError, Report

CLEAN = '<set>\n<door name="дверь" x="1 2"/>\n</set>'
QUOTED = re.compile(r'"(.*?)"')


def declared(encoding, text=CLEAN):
    return f'<?xml version="1.0" encoding="{encoding}"?>{text}'


SAVED = {
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 without one": CLEAN.encode("utf-16-be"),
    "UTF-32 without one": CLEAN.encode("utf-32-le"),
    "UTF-16 that says UTF-8": declared("utf-8").encode("utf-16"),
    "UTF-8 that says UTF-16": declared("utf-16").encode(),
    "Shift JIS": declared("Shift_JIS").encode("sjis"),
    "a space before the declaration": f" {declared('windows-1251')}".encode("cp1251"),
    "DOS line and file ends": CLEAN.replace("\n", "\r\n").encode() + b"\x1a",
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "no-break spaces": CLEAN.replace(" ", "\xa0", 2).encode(),
    "curly quotes": QUOTED.sub(r"“\1”", CLEAN).encode(),
    "single curly quotes": QUOTED.sub("\u2018\\1\u2019", CLEAN).encode(),
    "low quotes in Windows-1251": declared("cp1251", QUOTED.sub(r"„\1“", CLEAN)).encode("cp1251"),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_tree_and_its_lines_are_the_same(tmp_path, how):
    (file := tmp_path / "a.xml").write_bytes(SAVED[how])
    root = parse_xml(file, report := Report())
    assert ElementTree.canonicalize(etree.tostring(root)) == ElementTree.canonicalize(CLEAN)
    assert root[0].sourceline == 2
    warned_at = [found.where.line for found in report.diagnostics]
    assert warned_at == [2] * ("quotes" in how or "no-break" in how)


def test_well_formed_xml_is_not_repaired(tmp_path):
    text = """<a b="“x” > \xa0" c='“y”'><?d e=“f”?><![CDATA[<g h=“i”>]]></a>"""
    (file := tmp_path / "a.xml").write_bytes(text.encode())
    root = parse_xml(file, report := Report())
    assert etree.tostring(root) == etree.tostring(etree.fromstring(text))
    assert not report.diagnostics


def test_an_encoding_that_only_libxml2_knows(tmp_path):
    (file := tmp_path / "a.xml").write_bytes(declared("windows-874", "<a>ประตู</a>").encode("cp874"))
    assert parse_xml(file, Report()).text == "ประตู"


def test_quotes_that_are_text_stay_as_they_are(tmp_path):
    text = '<a b=“1” c="“x”\xa0y">“z”<!-- <d e=“f”> --></a>'
    (file := tmp_path / "a.xml").write_bytes(text.encode())
    assert etree.tostring(parse_xml(file, Report()), encoding="unicode") == text.replace(
        "“1”", '"1"'
    )


def test_an_encoding_is_not_guessed(tmp_path):
    (file := tmp_path / "a.xml").write_bytes(CLEAN.encode("cp1251"))
    with pytest.raises(InputError, match=r"a\.xml:2: .*save it as UTF-8"):
        parse_xml(file, Report())
