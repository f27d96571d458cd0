import re
from html import unescape

import pytest

import landuse_core as lu
from landuse_core.assess.audit import answer, load_audit, start_audit
from landuse_core.assess.summary import summarise
from landuse_core.cli import main
from landuse_core.export import read_record, write_report
from landuse_core.project import Stroke
from tests.cities import grid_city


def words_of(path):
    body = path.read_text("utf-8").partition("<body>")[2].partition("<script")[0]
    return " ".join(unescape(re.sub("<[^>]*>", " ", body)).split())


def test_the_report_gives_accuracy_areas_method_and_settings(tmp_path):
    city, truth = grid_city(noise=2, silent=3)
    project = lu.Project.create(tmp_path / "a.landuse", city, seeds=truth[::7], reference=truth)
    path = tmp_path / "report.html"
    assert main(["report", str(project.path), "--out", str(path), "--stop-fraction", "0.9"]) == 0

    result = project.classify(lu.Settings(stop_fraction=0.9))
    summary, words = summarise(project, result), words_of(path)
    low, high = summary.interval
    assert f"{summary.accuracy:.0%} accuracy {low:.0%} to {high:.0%} 95% interval" in words
    assert f"{summary.baseline:.0%} baseline" in words
    assert f"shop {0.04 * (result.labels == 'shop').sum():.2f}" in words
    for text in ("Simulated data", "Unclassified", "SSK.", "(stop fraction) 90%", "revision 1"):
        assert text in words
    assert read_record(path).settings == result.settings


def test_without_evidence_no_accuracy_is_claimed(tmp_path):
    city, truth = grid_city(4)
    project = lu.Project.create(tmp_path / "a.landuse", city, seeds=truth[:1])
    write_report(project, tmp_path / "report.html")
    assert "The accuracy of this map is not known" in words_of(tmp_path / "report.html")


@pytest.mark.parametrize(
    ("name", "choices", "message"),
    [
        ("a.pdf", {}, "End a.pdf with .html"),
        ("a.html", {"districts": "wards"}, "no boundary layer 'wards'"),
        ("a.html", {"revision": 0}, "no map to report"),
    ],
)
def test_bad_choices_are_explained(project, tmp_path, name, choices, message):
    with pytest.raises(lu.InputError, match=message):
        write_report(project, tmp_path / name, **choices)


def test_an_audit_of_the_map_gives_its_accuracy_and_true_areas(tmp_path):
    city, truth = grid_city(noise=2)
    project = lu.Project.create(tmp_path / "a.landuse", city, seeds=truth[::7])
    start_audit(project, project.classify(), 30, random_state=0)
    audit, ids = load_audit(project), {land_use.name: land_use.id for land_use in project.classes}
    for cell in audit.waiting:
        answer(project, audit, Stroke("North", role="audit"), cell, ids[truth[cell]])
    write_report(project, tmp_path / "report.html")
    words, shop = words_of(tmp_path / "report.html"), load_audit(project).class_areas().loc["shop"]
    assert "a blind audit of 30" in words
    assert "{value:.2f} ({low:.2f} to {high:.2f})".format(**shop) in words
