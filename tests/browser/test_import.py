from playwright.sync_api import expect

import landuse_core as lu
from tests.browser.dashboard import settle, shown, wait_for_map
from tests.cities import real_city, real_data
from tests.read.mirror import mirror
from tests.read.samples import means, write


def open_import(tab, server):
    tab.goto(f"{server.url}/Import")
    expect(tab.get_by_text("Upload your activity")).to_be_visible()
    settle(tab)


def choose(tab, text, then):
    tab.get_by_text(text, exact=True).first.click()
    expect(tab.get_by_text(then).first).to_be_visible()
    settle(tab)


def upload(tab, label, files, then):
    box = tab.get_by_test_id("stFileUploader").filter(has=tab.get_by_text(label, exact=True))
    box.locator("input[type=file]").set_input_files(files)
    expect(tab.get_by_text(then).first).to_be_visible()
    expect(box.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    settle(tab)


def press(tab, name):
    tab.get_by_role("button", name=name).click()


def test_the_published_helsinki_files_reach_a_classified_map(tab, serve, project, projects_folder):
    published, (_, truth) = real_data() / "as-published/helsinki", real_city("helsinki")
    seeds = truth.sample(300, random_state=0)
    open_import(tab, serve(project.path))
    upload(tab, "Cells", sorted(published.glob("MetropAccess*")), then="refFIN.shx")
    upload(tab, "Reference labels (optional)", real_data() / "helsinki/truth.csv", then="truth.csv")
    upload(tab, "Activity", sorted(published.glob("*.csv")), then="Read the files")
    expect(tab.get_by_text("Day type of")).to_have_count(3)
    press(tab, "Read the files")
    expect(tab.get_by_text("Cells without any activity (232 of 13,231)")).to_be_visible()
    wait_for_map(tab)
    assert not list(projects_folder.glob("*.landuse"))
    press(tab, "Create the project")
    tab.wait_for_url("**/Label*")
    wait_for_map(tab)

    choose(tab, "Import", then="Upload your activity")
    choose(tab, "Add labels", then="Upload a table")
    upload(
        tab, "Labels", write(project.path.parent, seeds.to_csv(), "seeds.csv"), then="Add 300 seeds"
    )
    press(tab, "Add 300 seeds")
    expect(tab.get_by_text("Saved in My city")).to_be_visible()
    choose(tab, "Home", then="Label this city")
    wait_for_map(tab)
    classes, _ = shown(tab)
    rest = truth.drop(seeds.index)
    assert (rest.index.map(classes) == rest).mean() > rest.value_counts(normalize=True).max() + 0.1


def test_new_activity_keeps_the_labels_and_a_bad_file_changes_nothing(
    tab, serve, project, tmp_path
):
    seeds, before = project.seeds(), project.version("city")
    open_import(tab, serve(project.path))
    choose(tab, "New activity", then="Upload another period")
    text = "cell_id,timestamp,calls\nc0,2025-03-03 09:00,{}"
    upload(tab, "Activity", write(tmp_path, text.format(-999)), then="Read the files")
    press(tab, "Read the files")
    expect(tab.get_by_text("Row 2 has -999")).to_be_visible()
    assert project.version("city") == before

    tab.reload()
    choose(tab, "New activity", then="Upload another period")
    upload(tab, "Activity", write(tmp_path, text.format(7)), then="Read the files")
    press(tab, "Read the files")
    press(tab, "Replace the activity")
    tab.wait_for_url("**/Label*")
    assert means(project.city) == {("c0", "weekday", 9): 7}
    assert project.seeds().equals(seeds)


def test_raw_records_are_never_shown(tab, serve, project, tmp_path):
    text = "msisdn,timestamp,lon,lat\n393471234567,2024-03-04 09:00,9.18,45.46"
    open_import(tab, serve(project.path))
    upload(tab, "Activity", write(tmp_path, text), then="raw records about single people")
    press(tab, "Read the files")
    expect(tab.get_by_text("15 different people")).to_be_visible()
    assert "393471234567" not in tab.content()


def test_the_milan_button(tab, serve, project, projects_folder, tmp_path):
    with mirror(real_data() / "as-published/milan") as (url, _):
        places = {"LANDUSE_MILAN_URL": url, "LANDUSE_CACHE": str(tmp_path), "no_proxy": "127.0.0.1"}
        open_import(tab, serve(project.path, **places))
        press(tab, "Download real Milan data")
        tab.wait_for_url("**/Label*")
    assert len(lu.Project(projects_folder / "Milan.landuse").reference()) == 400
