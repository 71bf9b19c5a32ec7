"""Prints rows of the benchmarks' table, as table.hpp does."""

LEAST_WITHOUT_DECIMALS = 100


def figure_text(value: float, unit: str) -> str:
    return f"{value:.3g} {unit}" if value < LEAST_WITHOUT_DECIMALS else f"{value:.0f} {unit}"


def print_row(work: str, value: float, unit: str, peer: tuple[str, float] | None = None) -> None:
    cells = [work, figure_text(value, unit), "", "", ""]
    if peer is not None:
        name, theirs = peer
        cells[2:4] = name, figure_text(theirs, unit)
        least, most = sorted((value, theirs))
        if least > 0:
            cells[4] = f"{most / least:.1f}x {'less' if value < theirs else 'more'}"
    print(*cells, sep="\t", flush=True)
