"""The tables that the measuring scripts print."""

from collections.abc import Iterable, Sequence

Row = Sequence[str]


def print_table(title: str, headings: Row, rows: Iterable[Row]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
