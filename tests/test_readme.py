"""The README's example runs, and the manual's links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("results/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_python_example():
    (example,) = re.findall(r"```python\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    names = {}
    exec(example, names)
    assert (names["by_rules"] == names["y"]).mean() > 0.9
    assert (names["by_risk"] == names["y"]).mean() > 0.9


def test_the_findings_are_those_that_reproduce_wrote():
    opening = (ROOT / "results" / "findings.md").read_text("utf-8").split("\n## ")[:2]
    lines = "\n".join(opening).splitlines()
    written = [line for line in lines if line.startswith(("**", "|", "- "))]
    assert len(written) > 10
    assert set(written) <= set(PAGES[0].read_text("utf-8").splitlines())
