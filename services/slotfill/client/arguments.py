"""Groups of arguments that several commands share, and what they turn into."""

import logging
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer, _SubParsersAction
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, get_args

from slotfill.client.options import DEFAULTS, Choices, make_options
from slotfill.core.errors import InputError
from slotfill.core.records import Query
from slotfill.core.settings import SHIPPED_MODELS, Device, Options, Precision, Preset, Settings
from slotfill.formats.results import FORMATS

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"

log = logging.getLogger(__name__)


def add_command(commands: Commands, name: str, summary: str, handler: Callable[[Namespace], int]) -> ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.set_defaults(handler=handler)
    return parser


def add_setting(parser: _ActionsContainer, flag: str, **details: Any) -> None:
    """An option that is also an environment variable: `--max-docs` is SLOTFILL_MAX_DOCS."""
    variable = "SLOTFILL_" + flag.removeprefix("--").replace("-", "_").upper()
    if choices := details.get("choices"):  # argparse holds a default to `type`, but not to `choices`
        details["type"] = _one_of(choices)
    details["default"] = os.environ.get(variable) or details.get("default")
    parser.add_argument(flag, **details)


def path(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("the path is empty")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on a name like "~$draft.docx")


def positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _one_of(choices: tuple[str, ...]) -> Callable[[str], str]:
    def choose(text: str) -> str:
        if (choice := text.strip().lower()) not in choices:
            raise ArgumentTypeError(f"{text!r} is not one of {', '.join(choices)}")
        return choice

    return choose


def add_sources(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("documents").add_mutually_exclusive_group()
    group.add_argument("--corpus", type=path, nargs="+", action="extend", metavar="PATH", help="files or folders")
    add_setting(group, "--index", type=path, metavar="DIR", help="an index made by `slotfill index`")


def sources_of(args: Namespace) -> dict[str, Any]:
    """The keyword that names the documents in the Python API."""
    if not (args.corpus or args.index):
        raise InputError("Say where the documents are, with --corpus PATH or --index DIR.")
    return {"corpus": args.corpus} if args.corpus else {"index": args.index}


def add_queries(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("names")
    group.add_argument("--queries", type=path, metavar="FILE", help="CSV, TSV, XLSX, JSON Lines, TAC XML or a list")
    group.add_argument("--type", help="person or organisation, for names in FILE that have no type")
    for flag, kind, noun in ("--person", "PER", "a person"), ("--org", "ORG", "an organisation"):
        group.add_argument(
            flag,
            dest="names",
            action="append",
            type=partial(_named, kind),
            metavar="NAME",
            help=f"{noun}; may be repeated",
        )


def _named(kind: str, name: str) -> dict[str, str]:
    return {"name": name, "type": kind}


def queries_of(args: Namespace) -> list[Query]:
    from slotfill.formats.queries import make_queries, read_queries

    if bool(args.queries) == bool(args.names):
        raise InputError("Say whom to look for, with either --queries FILE or --person NAME and --org NAME.")
    return read_queries(args.queries, args.type) if args.queries else make_queries(args.names)


def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what to fill")
    add_setting(group, "--slots", metavar="NAME,...", help="only these slots, such as per:title,per:spouse")
    add_setting(group, "--schema", type=path, metavar="FILE", help="slots of your own, as questions in YAML")
    add_setting(group, "--min-confidence", type=float, metavar="P", help="leave out fills below P, from 0 to 1")
    add_setting(
        group, "--max-docs", type=positive, metavar="N", help=f"documents read for a name (default {DEFAULTS.max_docs})"
    )
    add_setting(group, "--since", metavar="DATE", help="only documents dated YYYY-MM-DD or later")
    add_setting(group, "--until", metavar="DATE", help="only documents dated YYYY-MM-DD or earlier")
    add_setting(group, "--annotator", metavar="NAME", help="builtin (default) or stanza")
    add_setting(group, "--classifier", metavar="NAME", help="transformer (default), cnn, logreg or module:Class")
    add_setting(group, "--preset", choices=get_args(Preset), help="paper: the published rules, with the cnn")


def options_of(args: Namespace) -> Options:
    return make_options(**{name: getattr(args, name) for name in Choices.__annotations__})


def add_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("models and hardware")
    add_setting(group, "--model", type=path, metavar="DIR", help="a folder of models to use instead of the shipped")
    add_setting(group, "--qa-model", metavar="NAME", help="the hub name or folder of the model that answers --schema")
    add_setting(group, "--stanza-dir", type=path, metavar="DIR", help="Stanza's models, so that none is downloaded")
    add_setting(group, "--device", choices=get_args(Device), help="auto takes a GPU if there is one")
    add_setting(group, "--precision", choices=get_args(Precision), help="auto takes the fastest that the device has")
    add_setting(group, "--threads", type=positive, metavar="N", help="processor threads (default: one a core)")


def settings_of(args: Namespace) -> Settings:
    given = {field.name: getattr(args, field.name, None) for field in fields(Settings)}
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    if settings.model and not settings.model.is_dir():
        raise InputError(f"{settings.model}: no such folder of models.")
    if settings.model and not any((settings.model / file.name).exists() for file in SHIPPED_MODELS.iterdir()):
        log.warning("%s holds no file that takes the place of a shipped model.", settings.model)
    return settings


def add_output(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    add_setting(group, "--format", choices=FORMATS, help="by default from the extension of -o, else table")
    group.add_argument("-o", "--output", type=path, metavar="FILE", help="write here instead of standard output")
    group.add_argument("--summary", type=path, metavar="FILE", help="also write each query's status and counts")
