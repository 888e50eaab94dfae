"""Reads TAC's assessment keys and runs as NIST's scorers do. The year shows in the number of columns."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from slotfill.core.errors import InputError
from slotfill.formats.sources import required_file

log = logging.getLogger(__name__)

Pair = tuple[str, str]  # a query's id and a slot

_MOST_WARNINGS = 10
_BLANKS = "".join(map(chr, range(33)))  # what Java trims
_JUDGMENTS_2012 = {"1": "C", "2": "R", "3": "X", "-1": "W"}
_JUDGMENTS = {letter: letter for letter in "CRXWI"}


@dataclass(frozen=True, slots=True)
class _Layout:
    """Where things are in one year's files, counting columns from 0."""

    key_columns: int
    filler: int
    judgment: int
    group: int
    key_provenance: tuple[int, ...]
    run_columns: int
    run_provenance: tuple[int, ...]


_LAYOUTS = {
    2012: _Layout(10, 5, 3, 4, (2,), 10, (3,)),
    2013: _Layout(12, 3, 10, 11, (2, 4, 5, 6), 9, (3, 5, 6, 7)),
    2014: _Layout(8, 3, 5, 7, (2, 4), 7, (3, 5)),
}


@dataclass(frozen=True, slots=True)
class Response:
    line: int
    pair: Pair
    filler: str | None  # none on a NIL line
    provenance: tuple[str, ...] = ()  # before 2014, the first is the document's id


@dataclass(frozen=True, slots=True)
class Assessment:
    response: Response
    judgment: str  # C, R, X, W or I, in 2012 too
    group: int  # NIST's equivalence class; 0 for none


@dataclass(frozen=True, slots=True)
class Key:
    path: Path
    year: int
    assessments: list[Assessment]


@dataclass(frozen=True, slots=True)
class Run:
    path: Path
    year: int | None  # none if its columns do not tell, as when every line is NIL
    responses: list[Response]


def read_key(path: Path) -> Key:
    """A malformed line is skipped, as NIST skips it, with a warning."""
    rows = [(line, cells) for line, cells in _rows(path) if cells[2:3] != ["NIL"]]
    year = _year([cells for _, cells in rows], {layout.key_columns: year for year, layout in _LAYOUTS.items()})
    if year is None:
        raise InputError(f"{path}: not a TAC key, which has 10 (2012), 12 (2013) or 8 (2014) tab-separated columns.")
    assessments, faults = [], []
    for line, cells in rows:
        try:
            assessments.append(_assessment(line, cells, year))
        except ValueError as error:
            faults.append(f"{path}, line {line}: {error}")
    if not assessments:
        raise InputError(f"{faults[0]}, and no other line is sound. Is this a TAC key?")
    _warn(path, faults)
    return Key(path, year, assessments)


def _assessment(line: int, cells: list[str], year: int) -> Assessment:
    layout, judgments = _LAYOUTS[year], _JUDGMENTS_2012 if year == 2012 else _JUDGMENTS
    if len(cells) < layout.key_columns:
        raise ValueError(f"has {len(cells)} columns, where a {year} key has {layout.key_columns}")
    query, _, slot = cells[1].replace(",", "/").partition(":")
    judgment, group = cells[layout.judgment], cells[layout.group]
    if not (group.removeprefix("-").isdecimal() and len(group) < 12):
        raise ValueError(f"has the class {group[:40]!r}, which is no integer")
    if judgment not in judgments:
        raise ValueError(f"has the judgment {judgment[:40]!r}, which is none of {' '.join(judgments)}")
    provenance = tuple(cells[column] for column in layout.key_provenance)
    response = Response(line, (query, slot), cells[layout.filler].strip(_BLANKS), provenance)
    return Assessment(response, judgments[judgment], int(group))


def read_run(path: Path) -> Run:
    rows = _rows(path)
    if rows and all(len(cells) < 4 for _, cells in rows):
        raise InputError(f"{path}: not a TAC run. Write one with --format tac2012, tac2013 or tac2014.")
    filled = [cells for _, cells in rows if len(cells) > 3 and cells[3] != "NIL"]
    year = _year(filled, {layout.run_columns: year for year, layout in _LAYOUTS.items()})
    if filled and year is None:
        raise InputError(f"{path}: not a TAC run, which has 10 (2012), 9 (2013) or 7 (2014) tab-separated columns.")
    columns = _LAYOUTS[year].run_provenance if year else ()
    responses, faults = [], []
    for line, cells in rows:
        if len(cells) < 4:
            faults.append(f"{path}, line {line}: has fewer than 4 columns")
        elif cells[3] == "NIL":
            responses.append(Response(line, (cells[0], cells[1]), None))
        elif len(cells) <= max(4, *columns):
            raise InputError(f"{path}, line {line}: has {len(cells)} columns, too few for a fill in a {year} run.")
        else:
            provenance = tuple(cells[column] for column in columns)
            responses.append(Response(line, (cells[0], cells[1]), cells[4].strip(_BLANKS), provenance))
    _warn(path, faults)
    return Run(path, year, responses)


def read_pairs(path: Path) -> list[Pair]:
    """NIST's list of slots: one `queryid:slot` a line."""
    pairs = []
    for line, cells in _rows(path):
        query, _, slot = cells[0].partition(":")
        if len(cells) > 1 or not slot.startswith(("per:", "org:")):
            raise InputError(f"{path}, line {line}: should be a query's id and a slot, as in SF13_ENG_001:per:age.")
        pairs.append((query, slot))
    return pairs


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    with required_file(path) as source:
        lines = [line.strip(_BLANKS) for line in source.lines()]
    return [(number, line.split("\t")) for number, line in enumerate(lines, 1) if line]


def _year(rows: list[list[str]], years: Mapping[int, int]) -> int | None:
    """The year that most rows have the width of."""
    votes = Counter(years[len(cells)] for cells in rows if len(cells) in years)
    return max(votes, key=votes.__getitem__, default=None)


def _warn(path: Path, faults: list[str]) -> None:
    for fault in faults[:_MOST_WARNINGS]:
        log.warning("%s; skipped.", fault)
    if len(faults) > _MOST_WARNINGS:
        log.warning("%s: %d malformed lines were skipped in all.", path, len(faults))
