"""`slotfill submit`, `results`, `cancel` and `delete`: batches on a cluster."""

from argparse import Namespace

from slotfill.client import arguments
from slotfill.client.output import check_output, report, say
from slotfill.core.errors import InputError

UNFINISHED = 3


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "submit", "queue a batch of names on a cluster", submit)
    parser.add_argument("--id", help="a name for the batch; the same one twice is one batch")
    parser.add_argument("--wait", action="store_true", help="wait, and write the results instead of the batch's id")
    arguments.add_setting(parser, "--keep-days", type=float, metavar="N", help="how long results stay (default 7)")
    arguments.add_queries(parser)
    arguments.add_output(parser)
    arguments.add_options(parser)
    parser = arguments.add_command(commands, "results", "write a batch's results, or those so far", results)
    parser.add_argument("batch")
    arguments.add_output(parser)
    arguments.add_command(commands, "cancel", "stop a batch and keep its results so far", cancel).add_argument("batch")
    arguments.add_command(commands, "delete", "remove a batch and its results", delete).add_argument("batch")


def submit(args: Namespace) -> int:
    from slotfill.client.cluster import KEEP_DAYS, Cluster, Unfinished, describe

    queries, options = arguments.queries_of(args), arguments.options_of(args)
    if args.wait:
        check_output(args)
    elif args.output or args.summary:
        raise InputError("There is nothing to write without --wait. Add it, or run `slotfill results` later.")
    keep_days = KEEP_DAYS if args.keep_days is None else args.keep_days
    batch = Cluster().enqueue(queries, options, id=args.id, keep_days=keep_days)
    if not args.wait:
        print(batch.id, flush=True)
        status = batch.status()
        for line in status.obstacles if status.state == "running" else [describe(status)]:
            say(line)
        return 0 if status.state in ("running", "done") else 1
    say(f"Waiting for batch {batch.id}, which goes on if you leave.")
    try:
        return report(batch.answers(ordered=True), args, options, len(queries))
    except Unfinished as error:
        say(f"slotfill: {error}")
        return 1


def results(args: Namespace) -> int:
    from slotfill.client.cluster import Cluster, describe

    check_output(args)
    batch = Cluster().batch(args.batch)
    status = batch.status()  # first, so that "done" is never said of a part
    code = report(batch.results(), args, batch.options)
    if status.state == "done":
        return code
    for line in describe(status), *status.obstacles:
        say(line)
    return 1 if status.state == "failed" else UNFINISHED


def cancel(args: Namespace) -> int:
    from slotfill.client.cluster import Cluster, describe

    batch = Cluster().batch(args.batch)
    batch.cancel()
    say(describe(batch.status()))
    return 0


def delete(args: Namespace) -> int:
    from slotfill.client.cluster import Cluster

    Cluster().batch(args.batch).delete()
    say(f"Batch {args.batch} is deleted.")
    return 0
