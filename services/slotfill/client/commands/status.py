"""`slotfill status`: a batch's progress stage by stage, or the whole cluster's."""

import json
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from slotfill.client import arguments
from slotfill.formats.quotes import counted

if TYPE_CHECKING:
    from slotfill.client.cluster import Cluster
    from slotfill.coordinator.status import Status


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "status", "show a batch's progress, or the cluster's", status)
    parser.add_argument("batch", nargs="?")
    parser.add_argument("--json", action="store_true", help="as one JSON object")


def status(args: Namespace) -> int:
    from slotfill.client.cluster import Cluster

    cluster = Cluster()
    if args.batch is not None:
        found = cluster.batch(args.batch).status()
        print(json.dumps(asdict(found)) if args.json else "\n".join(_batch_lines(found)))
    elif args.json:
        rejected = [{"queue": message.queue, "reason": message.reason} for message in cluster.rejected()]
        batches = [asdict(batch) for batch in cluster.batches()]
        print(json.dumps({"workers": cluster.workers(), "batches": batches, "rejected": rejected}))
    else:
        print("\n".join(_cluster_lines(cluster)))
    return 0


def _batch_lines(status: "Status") -> Iterator[str]:
    from slotfill.client.cluster import describe

    yield describe(status)
    rows = [("stage", "done", "waiting", "failed", "workers", "rate", "model")]
    for name, stage in status.stages.items():
        unit = "queries" if name in ("retrieval", "validation") else "documents"
        counts = f"{stage.done:,}", f"{stage.waiting:,}", f"{stage.failed:,}", str(stage.workers)
        rows.append((name, *counts, f"{stage.rate:,.1f} {unit}/s", stage.model))
    yield from _table(rows)
    yield from status.obstacles
    if status.expires:
        yield f"Its results stay until {_moment(status.expires)}."


def _cluster_lines(cluster: "Cluster") -> Iterator[str]:
    from slotfill.coordinator.status import obstacles_of

    workers, batches = cluster.workers(), cluster.batches()
    yield f"Workers at {cluster.address}: " + ", ".join(f"{len(names)} {role}" for role, names in workers.items())
    yield from obstacles_of(workers, {})
    rows = [("batch", "state", "answered", "submitted", "kept until")]
    for batch in batches:
        expires = _moment(batch.expires) if batch.expires else ""
        rows.append(
            (batch.batch, batch.state, f"{batch.answered:,} of {batch.total:,}", _moment(batch.submitted), expires)
        )
    yield from _table(rows) if batches else ["There are no batches."]
    if rejected := cluster.rejected():
        yield f"{counted(len(rejected), 'message')} set aside, the last on {rejected[0].queue}: {rejected[0].reason}."


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in rows]


def _moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds))
