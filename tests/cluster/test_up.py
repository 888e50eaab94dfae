"""`slotfill up`, and its Flower in a browser."""

import os
import re
import signal
from http.client import HTTPConnection

import pytest
from queue_rig import PATIENCE, SLOTFILL, Rig, until

from slotfill.messaging.store import STAGES


@pytest.fixture(scope="module")
def up(tmp_path_factory, archive):
    with Rig(tmp_path_factory.mktemp("up")) as rig:
        scale = "--scale", "annotation=1", "--scale", "classification=1"
        rig.spawn("up", [*SLOTFILL, "up", "--index", str(archive / "index"), *scale])
        try:
            until(lambda: "Ready" in rig.log.read_text() or rig.processes["up"].poll() is not None)
            printed = re.search(r"Flower: http://(\S+)\nLogin:  (\S+) (\S+)", rig.log.read_text())
            assert printed, rig.log.read_text()
            rig.flower, rig.user, rig.login = printed.groups()
            rig.connect(rig.folder / "cluster")
            assert "Bergen" in rig.slotfill("submit", "--person", "Ines Varga", "--id", "first", "--wait").stdout
            yield rig
        finally:
            rig.stop("up")


def page_text(browser):
    return browser.find_element("tag name", "body").text.replace("\n", "")  # Flower breaks long names


def test_flower_refuses_a_visitor_without_the_password(up, browser):
    for login in "", f"{up.user}:wrong@":
        browser.get(f"http://{login}{up.flower}/workers")
        assert "annotation@" not in browser.page_source
        assert "Flower" not in browser.title
    for page in "/", "/tasks", "/metrics", "/api/workers":
        connection = HTTPConnection(up.flower)
        connection.request("GET", page)
        assert connection.getresponse().status == 401


def test_flower_shows_workers_and_tasks_but_no_text_or_password(up, browser):
    browser.get(f"http://{up.user}:{up.login}@{up.flower}/")
    browser.get(f"http://{up.flower}/workers")
    until(lambda: all(f"{stage}@" in page_text(browser) for stage in STAGES))
    browser.get(f"http://{up.flower}/tasks")
    until(lambda: "slotfill.classify" in page_text(browser) and "batch first: 2 items" in page_text(browser))
    pages = [browser.page_source]
    for page in "api/tasks", "api/workers?refresh=1", "broker":
        browser.get(f"http://{up.flower}/{page}")
        pages.append(browser.page_source)
    assert "broker_url" in pages[2]
    assert "slotfill.annotation" in pages[3]
    for private in "Varga", "Bergen", up.password:
        assert private not in "".join(pages) + up.log.read_text()


def test_a_second_up_is_refused(up, archive):
    second = up.slotfill("up", "--index", archive / "index")
    assert second.returncode == 2
    assert "SLOTFILL_REDIS_PORT" in second.stderr


def test_a_dead_worker_is_replaced_and_ctrl_c_stops_everything(up):
    def pids():
        return {int(name.split(":")[-1]) for names in up.cluster.workers().values() for name in names}

    (dead,) = up.cluster.workers()["validation"]
    os.kill(int(dead.split(":")[-1]), signal.SIGKILL)
    until(lambda: set(up.cluster.workers()["validation"]) - {dead})
    children = pids() | {up.store.redis.info()["process_id"]}
    up.signal("up", signal.SIGINT)
    assert up.processes["up"].wait(PATIENCE) == 0
    for pid in children:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
    assert up.slotfill("server", "flower", "--check").returncode == 1


def test_up_needs_an_index(tmp_path):
    refused = Rig(tmp_path).slotfill("up", "--index", tmp_path)
    assert refused.returncode == 2
    assert "slotfill index" in refused.stderr
