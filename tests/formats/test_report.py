"""The HTML report, in Chromium."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from slotfill.core.records import Answer, Query
from slotfill.core.settings import Options
from slotfill.formats.results import write_results


@pytest.fixture
def show(browser, tmp_path):
    def show(answers, width=1280):
        write_results(answers, "html", tmp_path / "report.html", Options())
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.get((tmp_path / "report.html").as_uri())

    yield show
    assert browser.get_log("browser") == []  # no error, and nothing that its content policy had to block


@pytest.fixture(scope="module")
def answers(fill_of):
    rival = fill_of("per:date_of_birth", "Ines Varga was born in 1962.", "1962", value="1962-XX-XX", doc="blog")
    sentence = "Ines Varga, a pilot, was born in Pécs on 4 March 1961."
    fills = (
        fill_of("per:date_of_birth", sentence, "4 March 1961", value="1961-03-04", rivals=(rival,)),
        fill_of("per:title", "Ines Varga is a pilot.", "pilot", confidence=0.57, doc="profile.pdf"),
    )
    site = fill_of("org:website", "Norvik is at " + "w" * 90, "w" * 90, entity="Norvik")
    return [
        Answer(Query("Q1", "Ines Varga", "PER"), fills, ("These may be several people.",), named=2),
        Answer(Query("Q2", "Norvik", "ORG"), (site,), named=5, matched=9, read=5, capped=True),
        Answer(Query("Q3", "Ada Lorn", "PER")),
    ]


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def shown(browser, selector):
    script = (
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.textContent)"
    )
    return browser.execute_script(script, selector)


def press(browser, *keys):
    ActionChains(browser, duration=0).send_keys(*keys).perform()


def test_a_fact_opens_onto_its_evidence(browser, show, answers):
    show(answers)
    assert browser.title == "2 people and 1 organisation"
    assert shown(browser, "blockquote") == []
    find(browser, "summary")[1].click()
    assert shown(browser, "blockquote, mark.entity, mark.value, cite") == [
        "Ines Varga is a pilot.",
        "Ines Varga",
        "pilot",
        "profile.pdf",
    ]
    assert [note[:12] for note in shown(browser, ".note")] == ["These may be", "9 documents ", "No document "]


def test_conflicting_values_stand_side_by_side(browser, show, answers):
    show(answers)
    assert shown(browser, ".conflict") == ["conflicts with 1962"]
    find(browser, "summary")[0].click()
    chosen, rival = (side.rect for side in find(browser, ".side"))
    assert chosen["y"] == rival["y"] and chosen["x"] + chosen["width"] < rival["x"]
    assert shown(browser, ".side h3") == ["4 March 1961", "1962"]


def test_search_slider_and_evidence_work_by_keyboard(browser, show, answers):
    show(answers)
    press(browser, "/", "PECS varga")
    assert shown(browser, "h2, .claim bdi") == ["Ines Varga", "4 March 1961"]
    press(browser, "x")
    assert shown(browser, "h2, #status") == ["Nothing matches this search."]
    press(browser, Keys.ESCAPE, "varga", Keys.TAB, Keys.RIGHT * 57)
    assert shown(browser, ".claim bdi") == ["4 March 1961", "pilot"]
    press(browser, Keys.RIGHT)
    assert shown(browser, ".claim bdi") == ["4 March 1961"]
    press(browser, Keys.TAB, Keys.TAB, Keys.ENTER)
    assert shown(browser, "mark.value") == ["4 March 1961", "1962"]


def test_it_fits_a_phone(browser, show, answers):
    show(answers, width=320)
    find(browser, "#expand")[0].click()
    assert len(shown(browser, "blockquote")) == 4
    edges = "return [...document.querySelectorAll('body *')].map(e => e.getBoundingClientRect().right)"
    assert max(browser.execute_script(edges)) <= 320


def test_text_stays_text(browser, show, fill_of):
    text = """</script><!--<script>document.title="x"</script><img src=x onerror=alert(1)>&amp; $answers =1+1 '"\\"""
    fill = fill_of("per:title", f"Ines Varga {text}", text, doc=text)
    show([Answer(Query(text, text, "PER"), (fill,), (text,), named=1)])
    find(browser, "summary")[0].click()
    assert shown(browser, "h1, h2, .note, .claim bdi, mark.value, cite") == [text] * 6
    assert (browser.title, len(find(browser, "script")), find(browser, "img")) == (text, 2, [])


def test_a_thousand_profiles_are_built_as_they_are_reached(browser, show, answers):
    show([Answer(Query(f"Q{n}", f"Ines {n}", "PER"), answers[0].fills, named=1) for n in range(1, 1001)])
    assert len(find(browser, "summary")) < 100
    browser.execute_script("scrollTo(0, document.body.scrollHeight)")
    WebDriverWait(browser, 10, 0.05).until(lambda _: find(browser, "#profile-1000 summary"))
    browser.execute_script("document.querySelector('a[href=\"#profile-500\"]').click()")
    assert 0 < browser.execute_script("return document.getElementById('profile-500').getBoundingClientRect().top") < 200
    press(browser, "/", "q777")
    assert shown(browser, "h2, .claim bdi") == ["Ines 777", "4 March 1961", "pilot"]


def test_no_answers_make_a_page_too(browser, show):
    show([])
    assert shown(browser, "h1") == ["No profiles"]
