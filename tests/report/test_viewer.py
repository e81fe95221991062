"""The page's viewer, in a real browser."""

import json
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

import simcards
from simcards import cards

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and (driver := shutil.which("chromedriver"))):
        pytest.skip("needs a browser: apt-get install chromium chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
        opened.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        yield opened


def texts(browser, selector):
    found = browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )
    return [each.replace("\ufe0e", "") for each in found]


def press(browser, *keys):
    browser.find_element("tag name", "body").send_keys(*keys)


def faces(held):
    return set(cards.show(held, symbols=True).split())


@pytest.mark.parametrize("game", ["maija", "sedma"])
def test_it_steps_through_a_game_and_hides_what_a_seat_could_not_see(browser, cli, game):
    [record] = simcards.replay(game, ["expert", "greedy", "expert"])
    Path("game.jsonl").write_text(json.dumps(record | {"policies": [HOSTILE, "b", "c"]}))
    assert cli("replay --file game.jsonl --page game.html").code == 0
    browser.get(Path("game.html").resolve().as_uri())
    press(browser, *[Keys.RIGHT] * 7, Keys.LEFT)
    table = simcards.Table.from_record(record, 6)
    assert texts(browser, "#count") == [f"Move 7 of {len(record['moves'])}"]
    for seat in range(3):
        assert set(texts(browser, f".seat.seat-{seat} .card")) == faces(table.view(seat).hand)
    Select(browser.find_element("id", "eyes")).select_by_index(1)
    unseen, played = getattr(simcards, game).unseen(table.view(1)), cards.parse(" ".join(record["moves"][6]["cards"]))
    assert not set(texts(browser, "#table .card")) & faces(unseen)
    assert not [face for face in faces(unseen & ~played) if face in texts(browser, "#advice")[0]]
    assert bool(texts(browser, "#advice")[0]) == (table.seat == 1)
    assert len(texts(browser, ".seat-0 .card")) == cards.count(table.view(0).hand)
    assert HOSTILE in texts(browser, ".name")[0]
    assert browser.execute_script("return [document.images.length, document.documentElement.scrollWidth]") == [0, 390]
    press(browser, Keys.END)
    assert texts(browser, "#count") == ["The end"]
    assert browser.get_log("browser") == []


def test_mistakes_are_marked_and_explained_and_touch_steps_in_both_themes(browser):
    moves = simcards.review(simcards.replay("sedma", "random", players=2), playouts=300, out="run").tables["moves"]
    mistakes = moves[moves.grade != ""]
    browser.get(Path("run/report.html").resolve().as_uri())
    assert len(texts(browser, "#graph circle")) == len(mistakes) > 0
    press(browser, Keys.END, "m")
    first = mistakes.iloc[0]
    assert first.why in texts(browser, "#advice")[0]
    assert set(texts(browser, ".seat .card.better")) == faces(cards.parse(first.best.replace("none", "")))
    browser.execute_script(
        """for (const [kind, clientX] of [["touchstart", 300], ["touchend", 100]]) {
          const target = document.getElementById("table");
          target.dispatchEvent(new TouchEvent(kind, {changedTouches: [new Touch({identifier: 1, target, clientX})]}));
        }"""
    )
    assert texts(browser, "#count")[0].startswith(f"Move {first.move + 1} ")
    colours = set()
    for theme in ("dark", "light"):
        browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": theme}]}
        )
        colours.add(browser.execute_script("return getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
