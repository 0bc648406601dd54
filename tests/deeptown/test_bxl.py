"""The binary form: its documented layout, the kept file, and files that are not it."""

import random
import zlib
from pathlib import Path

import pytest
from lxml import etree
from model_files import canonical, load, random_model, save

from worldcue.io.deeptown import bxl
from worldcue.world.diagnostics import InputError

FILES = Path(__file__).with_name("files")


def part(key, *payload):
    """An EBML element with an eight-byte size, which Worldcue reads and never writes."""
    data = b"".join(payload)
    return bytes.fromhex(key) + b"\x01" + len(data).to_bytes(7, "big") + data


def file(*content, kind=b"worldcue-bxl", version=b"\x01"):
    return part("1A45DFA3", part("4282", kind), part("4285", version)) + part("1B42584C", *content)


def decoded(data, name="a.model"):
    return etree.tostring(bxl.decode(data, Path(name), 1000).getroottree())


def test_the_bytes_are_those_of_the_manual():
    tree = bytes.fromhex("A0 8F 81 85") + b"model" + bytes.fromhex("A1 86 81 81 61 82 81 31")
    header = "1A45DFA3 A7 4286 81 01 42F7 81 01 42F2 81 04 42F3 81 08 4282 8C"
    expected = bytes.fromhex(header) + b"worldcue-bxl" + bytes.fromhex("4287 81 01 4285 81 01")
    expected += bytes.fromhex("1B42584C 97 BF 84") + zlib.crc32(tree).to_bytes(4, "little") + tree
    assert bxl.encode(etree.fromstring('<model a="1"/>')) == expected


def test_another_writers_choices_are_read():
    model = part("A0", part("81", b"model"), part("EC", b"pad"), part("82", b"<hi>"))
    assert decoded(file(part("83", b"c"), model, kind=b"worldcue-bxl\0\0")) == (
        b"<!--c--><model>&lt;hi&gt;</model>"
    )


@pytest.mark.parametrize("seed", range(20))
def test_the_tree_comes_back_to_the_last_space(seed):
    root = etree.fromstring(random_model(seed) + "<!--b--><!--c-->")
    assert decoded(bxl.encode(root)) == etree.tostring(root.getroottree())


@pytest.mark.parametrize(("name", "version"), [("swing", "v1"), ("ball", "0.2.0")])
def test_a_file_of_each_release_is_still_read(tmp_path, name, version):
    written = save(load(FILES / f"{name}-{version}.model"), tmp_path / "a.model.xml")
    assert canonical(written) == canonical(FILES / f"{name}.model.xml")


def test_every_cut_and_every_flipped_bit_of_the_tree_is_noticed():
    data = (FILES / "swing-v1.model").read_bytes()
    chance = random.Random(1)
    for length in range(len(data)):
        with pytest.raises(InputError):
            decoded(data[:length])
    for place in range(data.index(b"model"), len(data)):
        flipped = data[place] ^ 1 << chance.randrange(8)
        with pytest.raises(InputError, match="checksum"):
            decoded(data[:place] + bytes([flipped]) + data[place + 1 :])


def nested(depth):
    data = b""
    for _ in range(depth):
        data = part("A0", part("81", b"a"), data)
    return data


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"", "a.model", "empty"),
        (b"\xef\xbb\xbf<model/>", "a.model", "this is XML, not BXL"),
        (b"BXL\x01\x02", "a.model", "Deeptown's own binary form is not published"),
        (b"\x80\x01\x02", "a.BXL", "circuit-board"),
        (file(kind=b"matroska"), "a.model", "of the kind 'matroska'"),
        (file(nested(1), version=b"\x02"), "a.model", "a newer Worldcue"),
        (file(nested(1))[:-3], "a.model", "cut short"),
        (file(), "a.model", "holds no tag"),
        (file(nested(300)), "a.model", "nested more than 256"),
        (file(part("A0", part("81", b"a"), nested(1) * 1000)), "a.model", "more than 1,000 tags"),
        (file(part("A0", part("81", b"a b"))), "a.model", "damaged"),
        (file(part("A0", part("81", b"\xff"))), "a.model", "damaged"),
    ],
    ids=range(12),
)
def test_other_files_get_a_plain_explanation(data, name, message):
    with pytest.raises(InputError, match=message):
        decoded(data, name)
