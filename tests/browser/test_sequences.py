"""One action on the heels of another."""

import re

from playwright.sync_api import expect

from landuse_core.project import Stroke
from tests.browser.dashboard import (
    on_screen,
    open_label_page,
    pick,
    seeds_of,
    settle,
    shown,
    wait_for_map,
    wait_until,
)


def test_clicks_just_before_leaving_the_page_are_saved(tab, serve, project):
    open_label_page(tab, serve(project.path))
    tab.locator(".lu-map").evaluate(
        """({map}) => {
            const gesture = {kind: 'label', class_id: map.paint.classes[0].id};
            for (const id of ['c60', 'c61', 'c62']) map.report({...gesture, cells: [id]});
            document.querySelector('.st-key-navigation a[href*=Export]').click();
        }"""
    )
    expect(tab).to_have_title(re.compile("Export"))
    assert project.seeds()["cell_id"].tolist()[-3:] == ["c60", "c61", "c62"]


def test_a_method_still_being_imported_outlasts_the_next_slider(tab, serve, project):
    open_label_page(tab, serve(project.path))
    pick(tab, "Method", "Random forest")
    tab.wait_for_timeout(200)
    tab.get_by_role("slider", name="stop fraction").press("ArrowLeft")
    expect(tab.locator(".lu-map[data-drawn*=random-forest][data-drawn*='0.99']")).to_be_visible()
    assert project.settings.method == "random-forest"
    pick(tab, "Method", "Trip patterns")
    expect(tab.get_by_test_id("stToast")).to_contain_text("departures")
    assert project.settings.method == "random-forest"


def test_keys_label_again_after_a_search_and_after_a_choice(tab, serve, project):
    open_label_page(tab, serve(project.path), "Guided")
    tab.get_by_role("textbox", name="Search").fill("c61")
    tab.keyboard.press("Enter")
    wait_until(lambda: shown(tab)[1] == "c61")
    tab.keyboard.press("2")
    settle(tab)
    assert seeds_of(project)["c61"] == "shop"
    pick(tab, "Method", "Fusion")
    expect(tab.locator(".lu-map[data-drawn*=fusion]")).to_be_visible()
    expect(tab.get_by_role("combobox", name="Method")).not_to_be_focused()
    tab.keyboard.press("3")
    wait_until(lambda: project.revision == 3)


def test_undo_asks_again_only_about_the_cell_that_it_reopened(tab, serve, project):
    open_label_page(tab, serve(project.path), "Guided")
    ringed = []
    for key in "12zyz":
        ringed.append(shown(tab)[1])
        tab.keyboard.press(key)
        settle(tab)
    assert ringed[3] == shown(tab)[1] == ringed[1] != ringed[0]


def test_guided_mode_says_when_its_cell_is_labelled_elsewhere(tab, serve, project):
    open_label_page(tab, serve(project.path), "Guided")
    project.record(Stroke("South"), [shown(tab)[1]], project.classes[2].id)
    expect(tab.locator(".lu-prompt")).to_contain_text("just been labelled work")


def test_labelling_one_day_part_outlasts_a_reload(tab, serve, project):
    open_label_page(tab, serve(project.path))
    tab.get_by_role("slider", name="Day part").press("ArrowRight")
    tab.get_by_text("Label “night” only").click()
    tab.wait_for_url("**only=*")
    tab.reload()
    wait_for_map(tab)
    tab.mouse.click(*on_screen(tab, "c61"))
    settle(tab)
    assert project.seeds()[["cell_id", "day_part"]].iloc[-1].tolist() == ["c61", "night"]
