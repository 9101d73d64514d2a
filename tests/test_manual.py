"""The manual's links lead somewhere, and its tutorial works as printed."""

import re
import shlex
from itertools import groupby
from pathlib import Path

import pytest

from assessment.campaigns.options import OPTIONS
from tests import needs
from tests.assessment.site.visitor import Visitor

DOCS = needs.ROOT / "docs"
PAGES = [needs.ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return CODE_BLOCK.sub("", text_of(page))


def links(page):
    """Each link within the repository, as a path and an anchor."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(needs.ROOT).as_posix())
def test_links_and_anchors_resolve(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert set(pages) - {target for target, _ in links(readme)} == set()


def test_pages_that_the_code_names_exist():
    for top in ("assessment", "captioning", "dacap"):
        for source in (needs.ROOT / top).rglob("*.py"):
            for name in re.findall(r"docs/[\w/-]+\.md", text_of(source)):
                assert (needs.ROOT / name).exists(), source


def test_every_campaign_option_is_described():
    page = text_of(DOCS / "reference/campaign-options.md")
    flags = [option.flag or f"--{name.replace('_', '-')}" for name, option in OPTIONS.items()]
    assert [flag for flag in flags if not re.search(f"`{flag}[ `]", page)] == []


@pytest.mark.long
def test_the_tutorial_works_as_printed(dacap, db, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    blocks = CODE_BLOCK.findall(text_of(DOCS / "tutorial.md"))
    printed = {}
    for line in "".join(code for language, code in blocks if language == "sh").splitlines():
        match shlex.split(line, comments=True):
            case ["export", setting]:
                # The test has a database and a folder of its own already.
                assert setting.startswith("DACAP_HOME=")
            case ["dacap", "serve"]:
                # Django's test client stands in for the server, and a simulated assessor for you.
                link = re.search(r"http://[^/]+(\S+)", printed["campaign"])[1]
                rate_every_screen(Visitor(link).agree())
            case ["dacap", command, *arguments]:
                printed[command] = dacap(command, *arguments)
            case _:
                pytest.fail(f"The test cannot run {line!r}.")

    assert printed["caption"].startswith("clip001")
    assert printed["results"].startswith("s2vt is best for this panel only")
    assert "lookalike" in text_of(Path("paper/table.tex"))
    assert "Wins" in printed["results"]
    assert "12 videos" in text_of(Path("paper/methods.txt"))
    assert "2 captions side by side" in text_of(Path("paper/methods.txt"))


def rate_every_screen(visitor):
    items = visitor.assignment.hit.items.order_by("position")
    for screen, shown in groupby(items, lambda item: item.screen):
        assert visitor.save(screen, [a_careful_score(item) for item in shown]).status_code == 200


def a_careful_score(item):
    good = item.kind == "reference" or "s2vt" in item.systems
    return (85 if good else 40 if item.systems else 10) + item.position % 10
