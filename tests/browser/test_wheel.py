import os
import subprocess
import sys

from playwright.sync_api import expect

from tests.browser.dashboard import ROOT, free_port, listening, wait_for_map, wait_until


def test_the_wheel_runs_from_any_folder_and_writes_nothing_inside_itself(tab, project, tmp_path):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    elsewhere.mkdir()
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, ROOT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    installed = set(site.rglob("*"))
    place = {"cwd": elsewhere, "env": os.environ | {"PYTHONPATH": str(site)}}
    landuse, port = site / "bin" / "landuse", free_port()

    subprocess.run([landuse, "classify", project.path, "--out", "map.gpkg"], check=True, **place)
    with subprocess.Popen([landuse, "--port", str(port), "--no-browser"], **place) as server:
        try:
            wait_until(lambda: server.poll() is not None or listening(port))
            tab.goto(f"http://127.0.0.1:{port}/Label")
            wait_for_map(tab)
            # Streamlit's own list of pages would show if the settings file had been left behind.
            expect(tab.get_by_test_id("stSidebarNav")).to_have_count(0)
        finally:
            server.kill()
    assert (site / "landuse_app" / "pages" / "1_Label.py").exists()
    assert [path.name for path in elsewhere.iterdir()] == ["map.gpkg"]
    assert set(site.rglob("*")) == installed
