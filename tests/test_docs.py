"""The manual points only at what exists."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FOLDERS = "benchmarks|engine|io|operators|panels|physics|samples|scene|stedel|tests|tools|world"
MADE_BY_A_BUILD = {"io/web/libraries/"}


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / file).resolve() if file else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    dead = [(to, at) for to, at in links(page) if not to.exists() or (at and at not in anchors(to))]
    paths = set(re.findall(rf"`((?:{FOLDERS})/[\w./-]*)`", prose(page))) - MADE_BY_A_BUILD
    assert (dead, [path for path in paths if not (ROOT / path).exists()]) == ([], [])


def test_every_page_and_picture_is_linked():
    linked = {to for page in PAGES for to, _ in links(page) if to != page}
    assert {path for path in ROOT.glob("docs/**/*") if path.is_file()} - linked == set()
