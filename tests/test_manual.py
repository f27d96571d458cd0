import re
import shlex

import pytest

from landuse_core.cli import main
from tests.browser.dashboard import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_readmes_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for line in blocks(ROOT / "README.md", "sh")[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0
    capsys.readouterr()
    exec(blocks(ROOT / "README.md", "python")[0], {})
    assert "Residential" in capsys.readouterr().out


def test_the_api_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks(ROOT / "docs" / "reference.md", "python")[0], {})
    assert "simulated" in (tmp_path / "report.html").read_text(encoding="utf-8").lower()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
