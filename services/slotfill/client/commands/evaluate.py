"""`slotfill evaluate`: scores a TAC run against a key, or a model against labelled records."""

import json
import os
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from slotfill.client import arguments
from slotfill.core.errors import InputError
from slotfill.core.slots import SLOTS
from slotfill.formats.files import write_text
from slotfill.formats.quotes import plain
from slotfill.training.scoring.counts import Counts

Report = tuple[dict[str, Any], list[str]]  # the figures for --json, and the lines for a reader

_FLAGS = {
    "anydoc": "match a fill whatever its provenance, as a run outside the judged pool needs",
    "ignoreoffsets": "compare documents but not offsets",
    "nocase": "compare fillers in lower case",
}


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "evaluate", "score a TAC run, or a model on labelled records", evaluate)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, in fractions")
    group = parser.add_argument_group("a run, as NIST scores it")
    group.add_argument("run", nargs="?", type=arguments.path, metavar="RUN", help="in the layout of 2012, 2013 or 2014")
    group.add_argument("--key", type=arguments.path, metavar="KEY", help="the assessments")
    for flag, meaning in _FLAGS.items():
        group.add_argument(f"--{flag}", action="store_true", help=meaning)
    group.add_argument("--slot-list", type=arguments.path, metavar="FILE", help="the queryid:slot pairs that count")
    group = parser.add_argument_group("a model, by token and by fill")
    group.add_argument("--records", nargs="+", type=arguments.path, metavar="FILE", help="labelled records")
    arguments.add_options(parser)
    arguments.add_settings(parser)


def evaluate(args: Namespace) -> int:
    if args.run and args.key and not args.records:
        figures, lines = _run_report(args)
    elif args.records and not (args.run or args.key):
        figures, lines = _model_report(args)
    else:
        raise InputError("Say what to score, with either RUN --key KEY or --records FILE.")
    write_text((f"{line}\n" for line in ([json.dumps(figures)] if args.json else lines)), None)
    return 0


def _run_report(args: Namespace) -> Report:
    from slotfill.training.scoring.assessments import read_key, read_pairs, read_run
    from slotfill.training.scoring.nist import Matching, score_run

    run, key, pairs = read_run(args.run), read_key(args.key), args.slot_list and read_pairs(args.slot_list)
    if args.slots and not pairs and _is_file(args.slots):  # as NIST's own `slots=FILE`
        pairs = read_pairs(arguments.path(args.slots))
    elif args.slots:
        names = arguments.options_of(args).slots
        wanted = {*names, *(old for name in names if name in SLOTS for old in SLOTS[name].tac2012)}
        pairs = [pair for pair in pairs or (response.pair for response in run.responses) if pair[1] in wanted]
    score = score_run(run, key, Matching(**{flag: getattr(args, flag) for flag in _FLAGS}), pairs)
    responses = score.total.responses
    unjudged = score.unjudged / responses if responses else 0.0
    lines = [
        *_table(f"TAC {score.year}", score.slots),
        *([_row("all, less the KB's fills", score.novel)] if score.year > 2012 else []),
        "",
        f"The key never judged {score.unjudged:,} of {responses:,} responses ({unjudged:.1%}); they count as wrong.",
    ]
    return {"year": score.year, **_report(score.slots), "unjudged": unjudged, "novel": _figures(score.novel)}, lines


def _is_file(text: str) -> bool:
    return os.path.isfile(arguments.path(text))  # noqa: PTH113 (Path.is_file raises on a long list of slots)


def _model_report(args: Namespace) -> Report:
    from slotfill.training.records import read_records
    from slotfill.training.scoring.models import score_model

    score = score_model(read_records(args.records), arguments.settings_of(args), arguments.options_of(args))
    if not score.fills:
        raise InputError("The records cover none of the slots to score. A slot of your own also needs --schema.")
    lines = [*_table("by token", score.tokens), "", *_table("by fill", score.fills)]
    return {**_report(score.fills), "tokens": _report(score.tokens)}, lines


def _figures(counts: Counts) -> dict[str, float]:
    return {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1, **asdict(counts)}


def _report(slots: Mapping[str, Counts]) -> dict[str, Any]:
    return {**_figures(sum(slots.values(), Counts())), "slots": {slot: _figures(slots[slot]) for slot in sorted(slots)}}


def _table(title: str, slots: Mapping[str, Counts]) -> list[str]:
    heading = f"{title:38}" + "".join(f"{name:>10}" for name in _figures(Counts()))
    rows = (_row(slot, slots[slot]) for slot in sorted(slots) if slots[slot] != Counts())
    return [heading, *rows, _row("all", sum(slots.values(), Counts()))]


def _row(name: str, counts: Counts) -> str:
    cells = (f"{value:10.4f}" if isinstance(value, float) else f"{value:10d}" for value in _figures(counts).values())
    return f"{plain(name):38}" + "".join(cells)
