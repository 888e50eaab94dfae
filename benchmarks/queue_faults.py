"""Puts a batch through each fault, with the default lease, and compares it with `slotfill run` in float32."""

import time
from functools import partial

import queue_rig
from queue_common import parser_of, queries_of, rig_of

from slotfill.client import Settings, fill
from slotfill.messaging.store import STAGES

TIME_LIMIT = 60  # short, so that a stage can be left without a worker for longer

FAULTS = {
    "none": lambda rig, submit: submit(),
    **{f"kill -9 {stage}": partial(queue_rig.kill_worker, stage=stage) for stage in STAGES},
    "kill -9 coordinator": queue_rig.kill_coordinator,
    "kill -9 redis": queue_rig.kill_redis,
    "no annotation worker for 100 s": partial(queue_rig.leave_without, stage="annotation", seconds=100),
    "every message twice": queue_rig.send_twice,
}


def watch(rig, batch):
    """Seconds until the units held at the restart are settled or back in line, and the longest that nothing moved."""
    start = moved = time.monotonic()
    held, counts, recovered, stall = set(rig.claims(batch)), None, 0.0, 0.0
    while (status := batch.status()).state == "running":
        now = time.monotonic()
        if counts != (counts := [stage.done for stage in status.stages.values()]):
            moved = now
        if held.intersection(rig.claims(batch)):
            recovered = now - start
        stall = max(stall, now - moved)
        time.sleep(0.2)
    return recovered, stall


def main():
    args = parser_of(__doc__).parse_args()
    queries = queries_of(args)
    expected = fill(queries, index=args.index, settings=Settings(model=args.model, precision="float32"))
    print(f"{len(queries)} queries, {sum(len(answer.fills) for answer in expected)} fills")
    print(
        "| fault | queries that differ | held units recovered after | longest standstill |\n| --- | --- | --- | --- |"
    )
    with rig_of(args, precision="float32", time_limit=TIME_LIMIT) as rig:
        for name, fault in FAULTS.items():
            rig.start_missing()
            batch = fault(rig, lambda: rig.cluster.submit(queries))
            recovered, stall = watch(rig, batch)
            differing = queue_rig.differences(batch.results(), expected)
            print(f"| {name} | {len(differing)} | {recovered:.0f} s | {stall:.0f} s |", *differing[:5], flush=True)


if __name__ == "__main__":
    main()
