"""Label for a long time on loopback: python -m benchmarks.soak together | memory."""

import sys
import time
from tempfile import TemporaryDirectory

import psutil

from benchmarks.dashboard import make_project
from tests.browser.dashboard import chromium, dashboard, new_tab, open_label_page, settle

TABS, SECONDS, LABELS = 10, 300, 2000
# Makes the gesture that a click makes, waits until it is saved, and returns its id.
LABEL = """window.label = async () => {
    const {map} = document.querySelector('.lu-map'), any = (list) => list[Math.floor(Math.random() * list.length)];
    map.report({kind: 'label', cells: [any(map.shapes.ids)], class_id: any(map.paint.classes).id});
    const {id} = map.outbox.gestures.at(-1);
    while (map.outbox.gestures.length) await new Promise((done) => setTimeout(done, 10));
    return id;
}; null"""  # noqa: E501


def label_page(browser, server):
    """Open a tab that is ready to label."""
    tab = new_tab(browser)
    open_label_page(tab, server)
    tab.evaluate(LABEL)
    return tab


def together(browser, server, project):
    """Ten browser sessions label as fast as they are answered, for five minutes."""
    tabs, before = [label_page(browser, server) for _ in range(TABS)], project.revision
    for tab in tabs:
        tab.evaluate(
            """(seconds) => { window.made = (async () => {
                const [ids, end] = [[], Date.now() + 1000 * seconds];
                while (Date.now() < end) ids.push(await label());
                return ids;
            })() }""",
            SECONDS,
        )
    time.sleep(SECONDS)
    made = [stroke for tab in tabs for stroke in tab.evaluate("window.made")]
    with project.transaction() as db:
        query = "SELECT id FROM strokes JOIN labels USING (revision) WHERE revision > ?"
        saved = [stroke for (stroke,) in db.execute(query, [before])]
    lost, extra = len(set(made) - set(saved)), len(saved) - len(set(made) & set(saved))
    print(f"{len(made):,} labels from {TABS} tabs in {SECONDS} s: {lost} lost, {extra} doubled")


def memory(browser, server, _project):
    """One tab gives 2,000 labels."""
    tab = label_page(browser, server)
    tools = tab.context.new_cdp_session(tab)
    for done in range(1, LABELS + 1):
        tab.evaluate("label()")
        if done % 250 == 0:
            settle(tab)
            tools.send("HeapProfiler.collectGarbage")
            heap = int(tools.send("Runtime.getHeapUsage")["usedSize"]) >> 20
            resident = psutil.Process(server.process.pid).memory_info().rss >> 20
            print(f"{done:5} labels: server {resident} MB, tab {heap} MB", flush=True)


if __name__ == "__main__":
    soak, cells = {"together": (together, "400"), "memory": (memory, "3000")}[sys.argv[1]]
    with TemporaryDirectory() as folder, chromium() as browser:
        project = make_project(cells, folder)
        with dashboard(project.path) as server:
            soak(browser, server, project)
