"""Charts, the HTML page and the exports."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from itertools import combinations, cycle
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

import simcards
from simcards import maija
from simcards.report.charts.canvas import render
from simcards.report.result import findings_of
from simcards.report.text import as_markdown

HOSTILE = "=1+1 <script>$\\frac{$</script> *a*|b"
LONG_NAMES = [
    maija.greedy.using(hide_until=point).preset(
        f"experiments/december/a_very_long_file_name.py:strategy_number_{point}", ""
    )
    for point in range(12)
]
STUDIES = {
    "two": lambda: simcards.tournament("sedma", ["random", "greedy"], mixed=True, games=500),
    "twelve": lambda: simcards.tournament("maija", LONG_NAMES, games=500),
    "maija": lambda: simcards.simulate("maija", LONG_NAMES[:6], games=2000),
    "sedma": lambda: simcards.simulate("sedma", "greedy", players="2-4", games=2000),
    "compare": lambda: simcards.compare("maija", *LONG_NAMES[:2], field=LONG_NAMES[2:5], players="2,6", games=500),
    "sweep": lambda: simcards.sweep("maija", "greedy", "hide_until", players="2-4", games=200),
    "ask": lambda: simcards.ask("hide-maija", players="2,4", field="greedy", games=600),
    "tips": lambda: simcards.ask("sedma-tips", games=600),
    "rule": lambda: simcards.sweep("maija", "hider", vary_rule="trump", field="greedy", games=200),
    "one game": lambda: simcards.simulate("maija", "greedy", games=1),
}


def visible_texts(figure):
    FigureCanvasAgg(figure)
    figure.draw_without_rendering()
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    for axes in figure.axes:
        texts += [*axes.texts, axes.xaxis.label, axes.yaxis.label]
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = [
                tick for tick in axis.get_major_ticks(len(axis.get_majorticklocs())) if low <= tick.get_loc() <= high
            ]
            texts += [label for tick in ticks for label in (tick.label1, tick.label2)]
    return [text for text in texts if text.get_visible() and text.get_text()]


def assert_laid_out(figure, name):
    boxes = [(text.get_window_extent().padded(-1), text.get_text()) for text in visible_texts(figure)]
    assert [(one, other) for (a, one), (b, other) in combinations(boxes, 2) if a.overlaps(b)] == [], name
    assert [text for box, text in boxes if not all(figure.bbox.contains(*at) for at in box.corners())] == [], name
    assert any(axes.get_xlabel() for axes in figure.axes)
    assert [text for _, text in boxes if re.search(r"\b1 games|percentage points", text)] == [], name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("study", STUDIES)
def test_charts_have_a_title_and_a_footer_and_no_text_overlaps_or_is_cut_off(study):
    result = STUDIES[study]()
    for name, size in zip(result.charts, cycle([(1200, 675), (600, 900), (1080, 1080)])):
        figure, sized = result.plot(name), result.plot(name, size=size, theme="dark", title="A title of my own")
        assert_laid_out(figure, name)
        assert_laid_out(sized, f"{name} at {size}")
        assert sized.canvas.get_width_height() == size
        footer = " ".join(figure.texts[-1].get_text().split())
        assert re.search(r"rules\. .*game.*Seed 1\.", footer)


def test_plot_writes_one_chart_as_it_is_asked_to_look(cli):
    long = "expert:save_until=3,good_trump=5,good_card=14,length_weight=7"
    simcards.tournament("maija", ["expert", "greedy", long], games=200, out="run", plots=False)
    command = "plot run --chart matchups --size 900x500 --theme dark --label expert=Mestari --title"
    assert cli(command, "$5 <b>", "--to", "out/a.png").out == "Wrote out/a.png.\n"
    assert cli(command, "$5 <b>", "--to", "a.svg").code == 0
    picture = Image.open("out/a.png").convert("L")
    assert picture.size == (900, 500)
    assert picture.getpixel((0, 0)) < 60
    words = " ".join(" ".join(ElementTree.parse("a.svg").getroot().itertext()).split())
    assert words.count("Mestari") == 4
    assert "expert" not in words
    assert "$5 <b>" in words
    assert "(4 settings)" in words
    assert not list(Path("run").glob("*.png"))
    texts = visible_texts(simcards.load("run").plot(labels=f"{long}=Tuned"))
    assert "Tuned, a card counter" in [text.get_text() for text in texts]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--size 12", "a width and a height"),
        ("--size 9000x500", "from 200 to 8,000"),
        ("--theme pink", "unknown theme"),
        ("--label gredy=A", "Did you mean greedy"),
        ("--label greedy", "such as expert=Mestari"),
        ("--label greedy=hider", "two policies one name"),
        ("--to a.gif", ".png, .svg or .pdf"),
        ("--chart pie", "effects, win_rates"),
    ],
)
def test_a_wrong_look_is_refused(cli, option, cause):
    simcards.compare("maija", "hider", "greedy", games=500, out="run", plots=False)
    code, _, err = cli(f"plot run {option}")
    assert code == 2
    assert cause in err


def test_no_chart_is_empty_or_a_copy_for_two_players():
    assert simcards.simulate("maija", "greedy", players=2, games=300).charts == ["seats", "length", "dealt_maija"]
    cup = simcards.tournament("maija", ["greedy", "random"], players=2, mixed=True, games=300)
    assert cup.charts == ["standings", "ratings", "matchups"]


def test_text_fits_the_terminal_and_loses_nothing(cli, monkeypatch):
    results = [STUDIES[name]() for name in ("two", "sedma")]
    results += [simcards.compare("maija", "hider", "greedy", players="2,3", games=900), simcards.policies()]

    def printed():
        return "".join(map(str, results)) + cli("replay maija random --ascii").out

    monkeypatch.setenv("COLUMNS", "110")
    figures = set(re.findall(r"\d+\.\d+", printed()))
    for width in (40, 60, 80):
        monkeypatch.setenv("COLUMNS", str(width))
        narrow = printed()
        assert [line for line in narrow.splitlines() if len(line) > width] == []
        assert set(re.findall(r"\d+\.\d+", narrow)) == figures


def test_a_result_shows_itself_in_a_notebook():
    Path("piece.html").write_text(
        simcards.compare("maija", maija.hider.preset(HOSTILE, ""), "greedy", games=500)._repr_html_()
    )
    piece = Page("piece.html")
    assert {"img", "table"} <= piece.tags
    assert not {"html", "style", "script"} & piece.tags


def test_an_unknown_chart_lists_the_others():
    with pytest.raises(simcards.InputError, match="effects, win_rates"):
        simcards.compare("maija", "hider", "greedy", games=10).plot("pie")


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(Path(file).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_page_is_whole_needs_no_network_and_keeps_text_as_text():
    result = simcards.compare("maija", maija.hider.preset(HOSTILE, ""), "greedy", games=500, out="run")
    page = Page("run/report.html")
    for part in (result.answer, result.command, HOSTILE, "nothing beats her"):
        assert part in page.text
    for part in ("Who played", maija.greedy.summary, "if all were equally good"):
        assert part in page.text
    assert "table" in page.tags
    assert "script" not in page.tags
    assert len(page.links) == 1 + len(result.charts)
    assert {link[:5] for link in page.links} == {"data:"}
    assert "$\\frac{$" in Path("run/win_rates.svg").read_text(encoding="utf-8")
    with Path("run/effects.csv").open() as file:
        assert next(csv.DictReader(file))["policy"] == f"'{HOSTILE}"
    assert r"\<script\>\$\\frac{\$\</script\> \*a\*\|b" in as_markdown(findings_of(result))


def test_results_go_to_stdout_and_notices_to_stderr(cli):
    command = "simulate sedma greedy --games 100 --no-plots --format csv --table endings"
    code, out, err = cli(command)
    assert code == 0
    assert [row["end"] for row in csv.DictReader(out.splitlines())] == ["finished", "burn"]
    assert "Saved in results/runs/simulate-sedma-" in err
    assert cli(f"{command} --quiet") == (0, out, "")
    assert Path("results/runs/.gitignore").read_text() == "*\n"


def test_control_characters_reach_no_terminal_and_break_no_file(cli):
    name = "a\x1b[2J\x00\r=2+2\n@b\ufffe\u202e"
    simcards.compare("maija", maija.hider.preset(name, ""), "greedy", games=500, out="run")
    outputs = [cli(f"plot run --chart effects --format {form}").out for form in ("table", "markdown", "csv")]
    outputs += [cli("simulate maija", f"{name[:5]}.py").err, Path("run/report.html").read_bytes().decode()]
    assert not [text for text in outputs if re.search("[\x1b\x00\r\ufffe\u202e]", text)]
    for file in Path("run").glob("*.svg"):
        ElementTree.parse(file)
    assert len(Path("run/effects.csv").read_bytes().splitlines()) == 2


def test_threads_draw_the_same_charts_and_leave_the_callers_settings():
    result = simcards.compare("maija", "hider", "greedy", games=500)
    alone = render(result.plot(), "png", "svg")
    with matplotlib.rc_context({"font.size": 30, "svg.fonttype": "path"}), ThreadPoolExecutor(4) as pool:
        before = dict.copy(matplotlib.rcParams)
        assert list(pool.map(lambda _: render(result.plot(), "png", "svg"), range(4))) == [alone] * 4
        assert dict.copy(matplotlib.rcParams) == before


def test_a_chart_takes_other_captions_and_can_count_games_lost():
    result = simcards.compare("maija", "hider", "greedy", players=2, games=400)
    figure = result.plot("win_rates", subtitle="At the $club$", x_label="Across", y_label="Down", lost=True)
    [axes], lost = figure.axes, 1 - result.tables["effects"].policy_rate[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Across", "Down")
    assert r"At the \$club\$" in [text.get_text() for text in figure.texts]
    assert f"hider loses {lost:.1%}" in figure.get_label()
    assert f"{lost:.1%}" in [text.get_text() for text in axes.texts]
    assert result.plot("win_rates", lost=True).axes[0].get_xlabel() == "games lost (%)"


def test_a_tournament_is_short_at_the_terminal(cli):
    short, full = (
        cli("tournament sedma --players 2 --games 200 --no-plots --label master=Mistr" + more).out
        for more in ("", " --details")
    )
    assert "Mistr" in short
    assert "master" not in short
    assert "beats" in short
    for word in ("Ratings", "equilibrium", "Matchups"):
        assert word not in short
        assert word in full


def test_a_tournaments_chart_says_who_its_entrants_are():
    figure = simcards.tournament("sedma", ["greedy", "expert"], players=2, games=20).plot()
    assert {each.get_text() for each in figure.axes[0].get_yticklabels()} == {
        "greedy, a beginner",
        "expert, a card counter",
    }
