"""The arguments that the queue's benchmarks share."""

import argparse
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from queue_rig import Rig

from slotfill.client import as_queries


def parser_of(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--index", type=Path, required=True, help="made by `slotfill index`")
    parser.add_argument("--queries", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--precision", default="auto")
    return parser


@contextmanager
def rig_of(args, **settings):
    shared = {"index": args.index, "model": args.model, "precision": args.precision}
    with TemporaryDirectory() as folder, Rig(folder, **shared | settings) as rig:
        yield rig


def queries_of(args, count=None):
    """The file's queries, or `count` of them, going round the file as often as it takes."""
    queries = as_queries(args.queries)
    return [replace(query, id=str(number)) for number, query in zip(range(count or len(queries)), cycle(queries))]
