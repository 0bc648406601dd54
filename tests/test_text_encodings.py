"""A text reads the same in every encoding, however short or odd it is."""

import codecs

import pytest

from worldcue.io.disk.text import read_text
from worldcue.world.diagnostics import InputError, Report

LATIN = [
    "a",
    "#é\n",
    "0.5 touch Å\n",
    "# ½ ± “q” €5\n",
    "# coding: cp1251\nTür\n",
    "1 0 0\n" * 9000 + "é",
]
OTHER = ["# ドア\n", "# → ★ ──────\n", "SpatialGraph Door门 Box\n", "0 touch 🚪\n"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def read(folder, data):
    (file := folder / "a.txt").write_bytes(data)
    text = read_text(file, report := Report())
    return text, [found.where.line for found in report.diagnostics]


@pytest.mark.parametrize("encoding", UNICODE)
def test_unicode(tmp_path, encoding):
    for text in ["", *LATIN, *OTHER]:
        assert read(tmp_path, text.encode(encoding)) == (text, [])


def test_big_endian_marks(tmp_path):
    for mark, encoding in ((codecs.BOM_UTF16_BE, "utf-16-be"), (codecs.BOM_UTF32_BE, "utf-32-be")):
        assert read(tmp_path, mark + "门".encode(encoding)) == ("门", [])


def test_windows_1252_is_read_with_a_warning_at_its_line(tmp_path):
    for text, line in zip(LATIN[1:], (1, 1, 1, 2, 9001), strict=True):
        assert read(tmp_path, text.encode("cp1252")) == (text, [line])


def test_a_comment_in_another_legacy_encoding_does_not_stop_a_file(tmp_path):
    assert read(tmp_path, "a\n// 、\nb".encode("sjis")) == ("a\n// \ufffdA\nb", [2])


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\r", b"text\0\0", b"\0\0\0\0"])
def test_a_binary_file_is_refused(tmp_path, data):
    with pytest.raises(InputError, match="binary file"):
        read(tmp_path, data)
