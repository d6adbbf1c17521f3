"""Results as Markdown tables, padded so that they read well in a terminal too."""

from statistics import geometric_mean

from .contenders import AGENT, BASELINE, CEILING, OTHER, PEERS
from .results import Results, Row
from .targets import COMPILE_MICROS_LIMIT, HOT_TO_RUNNING_MILLIS_LIMIT, Target, targets
from .workloads import group_of, is_job

Table = list[list[str]]

# For each column's heading, a contender and what it is set against.
RATIOS = {
    **{name: (name, BASELINE) for name in (AGENT, OTHER, *PEERS)},
    "of ceiling": (AGENT, CEILING),
    "of other": (AGENT, OTHER),
}


def render(results: Results) -> str:
    sections = [results.method]
    for jdk in sorted({row.jdk for row in results.rows}):
        rows = [row for row in results.rows if row.jdk == jdk and not is_job(row.case)]
        if jobs := [row for row in results.rows if row.jdk == jdk and is_job(row.case)]:
            sections += [f"## JDK {jdk}, whole jobs: times as fast as C2 (95% interval)", _markdown(_job_table(jobs))]
        for size in dict.fromkeys(row.size for row in rows):
            table = _case_table([row for row in rows if row.size == size])
            sections += [f"## JDK {jdk}, size {size:,}: times as fast as C2", _markdown(table)]
            table = _interval_table([row for row in rows if row.size == size])
            if len(table) > 1:
                sections += [f"## JDK {jdk}, size {size:,}: the mean of the rounds (95% interval)", _markdown(table)]
        table = _target_table(jdk, rows)
        if len(table) > 1:
            sections += [f"## JDK {jdk}: targets", _markdown(table)]
    return "\n\n".join(sections)


def _markdown(table: Table) -> str:
    columns = [column for column in zip(*table, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    padded = [[cell.ljust(width) for cell in column] for column, width in zip(columns, widths, strict=True)]
    header, *body = zip(*padded, strict=True)
    return "\n".join("| " + " | ".join(line) + " |" for line in [header, ["-" * width for width in widths], *body])


def _cell(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)


def _ratio_cells(rows: list[Row]) -> list[str]:
    """A mean appears only for a contender that ran all the rows, so that the means in one line compare."""
    cells = []
    for contender, over in RATIOS.values():
        ratios = [ratio for row in rows if (ratio := row.speed_up(contender, over))]
        cells.append(f"{geometric_mean(ratios):.2f}" if len(ratios) == len(rows) else "")
    return cells


def _case_table(rows: list[Row]) -> Table:
    table = [["case", "C2 ns", "hotstub ns", *RATIOS, "compile µs", "running after ms", "loops"]]
    for row in rows:
        times = [_cell(row.nanos.get(name), ",.1f") for name in (BASELINE, AGENT)]
        delays = [_cell(row.compile_micros, ","), _cell(row.hot_to_running_millis, ",")]
        table.append([row.case, *times, *_ratio_cells([row]), *delays, ", ".join(row.statuses)])

    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(group_of(row.case), []).append(row)
    for peer in PEERS:
        shared = [row for row in rows if peer in row.nanos]
        if shared not in groups.values():
            groups[f"with {peer}"] = shared
    for name, members in groups.items():
        if len(members) > 1:
            table.append([f"geometric mean, {name} ({len(members)})", "", "", *_ratio_cells(members), "", "", ""])
    return table


def _interval_cells(row: Row, early: bool = False) -> list[str]:
    return [str(row.by_round(contender, over, early) or "") for contender, over in RATIOS.values()]


def _interval_table(rows: list[Row]) -> Table:
    repeated = [row for row in rows if len(row.rounds.get(BASELINE, [])) > 1]
    return [["case", *RATIOS], *([row.case, *_interval_cells(row)] for row in repeated)]


def _job_table(rows: list[Row]) -> Table:
    table = [["job", "C2 ms", *(f"{name}, {phase}" for phase in ("first 5 s", "steady") for name in RATIOS), "loops"]]
    for row in rows:
        ratios = [*_interval_cells(row, early=True), *_interval_cells(row)]
        table.append([row.case, f"{row.nanos[BASELINE] / 1e6:,.1f}", *ratios, ", ".join(row.statuses)])
    return table


def _target_table(jdk: int, rows: list[Row]) -> Table:
    table = [["what", "cases", "target", "geometric mean", "worst", "verdict"]]
    table += [_speed_line(target, ratios) for target in targets(jdk) if (ratios := target.ratios(rows))]
    delays = [
        ("compiling", "µs", COMPILE_MICROS_LIMIT, [(row.compile_micros, row.case) for row in rows]),
        ("hot to running", "ms", HOT_TO_RUNNING_MILLIS_LIMIT, [(row.hot_to_running_millis, row.case) for row in rows]),
    ]
    for title, unit, limit, samples in delays:
        if known := [(time, case) for time, case in samples if time is not None]:
            time, case = max(known)
            verdict = "met" if time < limit else "MISSED"
            table.append([title, str(len(known)), f"under {limit:,} {unit}", "", f"{time:,} {unit} {case}", verdict])
    return table


def _speed_line(target: Target, ratios: dict[str, float]) -> list[str]:
    mean = geometric_mean(ratios.values())
    worst, worst_case = min((ratio, case) for case, ratio in ratios.items())
    if worst < target.least_each:
        verdict = "MISSED"
    elif len(ratios) < target.case_count:
        verdict = "incomplete"
    else:
        verdict = "met" if mean >= target.least_mean else "MISSED"
    demands = {"mean": target.least_mean, "each": target.least_each}
    wanted = ", ".join(f"{name} {least:g}" for name, least in demands.items() if least)
    cases = f"{len(ratios)} of {target.case_count}"
    return [target.title, cases, wanted, f"{mean:.2f}", f"{worst:.2f} {worst_case}", verdict]
