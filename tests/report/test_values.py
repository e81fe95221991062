"""What is plotted and printed is what the tables hold."""

import numpy as np
import pytest
from matplotlib.container import BarContainer, ErrorbarContainer

import simcards
from simcards.commands.effects import SHORT_VERDICTS
from simcards.report.charts.themes import THEMES
from simcards.report.result import findings_of
from simcards.report.text import as_markdown


def percents(column):
    return pytest.approx((100 * np.asarray(column, float)).tolist())


def bars(figure):
    """Their starts, their ends, and the two ends of their whiskers."""
    starts, ends, lows, highs = [], [], [], []
    for container in (each for axes in figure.axes for each in axes.containers):
        if isinstance(container, BarContainer):
            starts += [bar.get_x() for bar in container]
            ends += [bar.get_x() + bar.get_width() for bar in container]
        elif isinstance(container, ErrorbarContainer):
            lows += [low for (low, _), _ in container.lines[2][0].get_segments()]
            highs += [high for _, (high, _) in container.lines[2][0].get_segments()]
    return starts, ends, lows, highs


def labels(figure):
    return [label.get_text() for axes in figure.axes for label in axes.get_yticklabels()]


def curves(figure):
    """By their name in the legend."""
    lines = [line for line in figure.axes[0].lines if line.get_marker() != "None"]
    return dict(zip((text.get_text() for text in figure.legends[0].get_texts()), lines, strict=True))


def text_table(text, title):
    """The cells of the Markdown table under this title, as a dict for each row."""
    table = next(
        after for before, after in zip(text.split("\n\n"), text.split("\n\n")[1:], strict=False) if title in before
    )
    headings, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(headings, row, strict=True)) for row in rows]


@pytest.fixture(scope="module")
def comparison():
    return simcards.compare("maija", "hider", "saver", field=["greedy", "saver"], players="2,6", games=9000)


def test_the_dots_are_the_effects(comparison):
    effects, [axes] = comparison.tables["effects"], comparison.plot("effects").axes
    assert effects.effect.min() < 0 < effects.effect.max()
    dots, ranges = axes.lines[1:-1:2], axes.lines[:-1:2]
    assert [dot.get_xdata()[0] for dot in dots] == percents(effects.effect)
    assert [line.get_xdata()[0] for line in ranges] == percents(effects.ci_low)
    assert [line.get_xdata()[1] for line in ranges] == percents(effects.ci_high)
    assert [float(note.get_text().split()[0].rstrip("*")) for note in axes.texts if note.get_text()] == pytest.approx(
        100 * effects.effect, abs=0.005
    )
    colours = {"helps": THEMES["light"].good, "hurts": THEMES["light"].bad}
    assert [dot.get_color() for dot in dots] == [colours.get(each, THEMES["light"].neither) for each in effects.verdict]


def test_the_compared_bars_are_each_policys_own(comparison):
    effects, figure = comparison.tables["effects"], comparison.plot("win_rates")
    starts, ends, lows, _ = bars(figure)
    assert labels(figure)[:2] == ["hider among greedy", "saver among greedy"]
    assert ends[::2] == percents(effects.policy_rate)
    assert ends[1::2] == percents(effects.baseline_rate)
    assert starts[::2] == percents(effects.par)
    assert lows[1::2] == percents(effects.baseline_rate_low)
    widest = effects.loc[effects.effect.abs().idxmax()]
    assert f"hider wins {widest.policy_rate:.1%} and saver {widest.baseline_rate:.1%}" in figure.get_label()


def test_the_printed_effects_are_the_tables(comparison, monkeypatch):
    monkeypatch.setenv("COLUMNS", "110")  # so that no cell is wrapped
    printed = text_table(as_markdown(findings_of(comparison)).replace("\\*", ""), "Games gained in 100")
    for cells, row in zip(printed, comparison.tables["effects"].itertuples(), strict=True):
        assert (cells["players"], cells["field"], cells["verdict"]) == (
            str(row.players),
            row.field,
            SHORT_VERDICTS[row.verdict],
        )
        assert cells["gain"] == f"{100 * row.effect:+.2f}"
        assert cells["95% interval"] == f"{100 * row.ci_low:+.2f} to {100 * row.ci_high:+.2f}"
        assert cells["loses"] == f"{1 - row.policy_rate:.1%}"
        assert cells["otherwise"] == f"{1 - row.baseline_rate:.1%}"
        assert cells["loses"] in str(comparison).replace("*", "")


def test_a_tournament_shows_its_standings_ratings_and_matchups():
    result = simcards.tournament("sedma", ["greedy", "random", "cautious"], games=2000)
    standings, matchups = result.tables["standings"], result.tables["matchups"].set_index(["policy", "field"]).win_rate
    figure = result.plot("standings")
    _, ends, lows, highs = bars(figure)
    assert labels(figure) == (standings.policy + ", " + standings.about).tolist()
    assert ends == percents(standings.win_rate)
    assert lows == percents(standings.ci_low)
    assert highs == percents(standings.ci_high)
    assert bars(result.plot("ratings"))[1] == pytest.approx(standings.rating)
    axes = result.plot("matchups").axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    tiles = {(names[text.get_position()[1]], names[text.get_position()[0]]): text.get_text() for text in axes.texts}
    assert tiles == {pair: f"{100 * rate:.1f}" for pair, rate in matchups.items()}
    assert axes.collections[0].get_array()[0, 1] == pytest.approx(100 * matchups[names[0], names[1]])
    printed = as_markdown(findings_of(result))
    assert [row["win rate"].split()[0] for row in text_table(printed, "Standings")] == [
        f"{rate:.2%}" for rate in standings.win_rate
    ]
    grid = {row["policy"]: row for row in text_table(printed, "at a table of each other")}
    for (policy, field), rate in matchups.items():
        assert grid[policy][field].startswith(f"{rate:.2%}")


def test_a_sweeps_lines_are_its_rates_and_effects():
    result = simcards.sweep("maija", "greedy", "hide_until=0..8:4", players="2,5", games=2000)
    for chart, column in (("curve", "win_rate"), ("effects", "effect")):
        lines = curves(result.plot(chart))
        for players, own in result.tables[chart].groupby("players"):
            line = lines[f"{players} players"]
            assert list(line.get_xdata()) == [0, 4, 8]
            assert list(line.get_ydata()) == percents(own[column])


def test_a_simulations_charts_are_its_tables():
    result = simcards.simulate("sedma", ["greedy", "random"], games=3000)
    tables = result.tables
    starts, ends, _, _ = bars(result.plot("seats"))
    assert starts == percents(tables["seats"].par)
    assert ends == percents(tables["seats"].win_rate)
    assert bars(result.plot("endings"))[1] == percents(tables["endings"].rate[1:])
    assert [bar.get_height() for bar in result.plot("points").axes[0].patches] == percents(tables["points"].rate)
    line = curves(result.plot("length"))["2 players"]
    rates = tables["length"].set_index("length").rate.reindex(line.get_xdata(), fill_value=0)
    assert list(line.get_ydata()) == percents(rates)


def test_a_tunings_lines_are_its_generations():
    result = simcards.tune("maija", "greedy", players=2, generations=3, trial_games=300, games=50)
    lines = curves(result.plot())
    for name, column in (
        ("best candidate", "best"),
        ("centre of the search", "centre"),
        ("median candidate", "median"),
    ):
        assert list(lines[name].get_ydata()) == percents(result.tables["progress"][column])
    assert f"has {abs(100 * result.tables['effects'].effect[0]):.1f}" in result.plot().get_label()


def test_being_dealt_maija_is_set_beside_that_seats_own_losses():
    result = simcards.simulate("maija", ["hider", "random", "greedy"], games=3000)
    starts, ends, _, _ = bars(result.plot("dealt_maija"))
    assert starts[1:] == percents(1 - result.tables["seats"].win_rate)
    assert ends == percents(result.tables["dealt_maija"].rate)


def test_a_tournament_leads_with_the_winner_against_the_runner_up():
    result = simcards.tournament("maija", ["random", "greedy", "expert"], players=2, games=2000)
    rate = result.tables["matchups"].set_index(["policy", "field"]).win_rate["expert", "greedy"]
    words = f"loses {round(100 * (1 - rate))} games in 100 against the runner-up, greedy"
    assert words in result.lead


def test_a_seats_worth_is_measured_at_the_same_table():
    policies = ["hider", "greedy", "random"]
    tables = simcards.tournament("maija", policies, players=3, mixed=True, games=3000).tables
    rates = tables["neighbours"].set_index(["policy", "previous"]).win_rate
    gains = [rates[own, "random"] - rates[own, other] for own, other in (policies[:2], policies[1::-1])]
    assert tables["seat_after"].set_index("previous").effect["random"] == pytest.approx(np.mean(gains))


def test_the_best_pair_may_be_two_of_one_policy():
    result = simcards.tournament("sedma", ["expert", "greedy", "random", "cautious"], mixed=True, games=2000)
    assert len(result.tables["partners"]) == 16
    assert result.plot("partners").get_label().startswith("The best pair is two of expert")


def test_a_rules_curve_is_the_rate_under_each_value(cli):
    command = "sweep sedma cautious --field greedy --vary-rule match=deals:1..2,deals:9 --games 500 --no-plots"
    curve = cli(f"{command} --format json").json
    points = curve["tables"]["curve"]
    assert [(row["parameter"], row["value"]) for row in points] == [("match", f"deals:{n}") for n in (1, 2, 9)]
    alone = simcards.compare("sedma", "cautious", "greedy", rules={"match": "deals:9"}, games=500)
    assert points[2]["win_rate"] == alone.tables["effects"].policy_rate[0]
    for wrong in ("--vary-rule burn", "--vary-rule burn=never --field greedy", "--vary-rule x --field greedy", ""):
        assert cli(f"sweep sedma cautious {wrong}").code == 2
