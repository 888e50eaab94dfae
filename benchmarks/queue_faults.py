"""Puts a batch through one fault after another, with every message sent twice, and compares it with `slotfill run`.

It uses float32 and the default lease. If the batch ends before the faults do, it is submitted again.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import queue_rig
from queue_common import parser_of, queries_of, rig_of

from slotfill.client import Settings, fill
from slotfill.messaging.store import STAGES

TIME_LIMIT = 60  # short, so that a stage can be left without a worker for longer

FAULTS = {
    "no annotation worker for 70 s": partial(queue_rig.leave_without, stage="annotation", seconds=70),
    **{f"kill -9 {stage}": partial(queue_rig.kill_worker, stage=stage) for stage in STAGES},
    "kill -9 coordinator": partial(queue_rig.kill_coordinator, program=queue_rig.STUTTERING),
    "kill -9 redis": queue_rig.kill_redis,
}


def seconds_to_resume(rig, batch, stage):
    """From the restart until the units then held are settled or back in line, and the stage has settled another."""
    start, held = time.monotonic(), set(rig.claims(batch, stage))
    queue_rig.until(lambda: held.isdisjoint(rig.claims(batch)), pause=0.2)
    busy = batch.status().stages[stage].busy
    queue_rig.until(lambda: (now := batch.status()).stages[stage].busy > busy or now.state == "done", pause=0.2)
    return time.monotonic() - start


def main():
    args = parser_of(__doc__).parse_args()
    queries, batches = queries_of(args), []

    def submit():
        if not batches or batches[-1].status().state != "running":
            batches.append(rig.cluster.submit(queries))
        return batches[-1]

    settings = Settings(model=args.model, precision="float32", threads=1)
    with ProcessPoolExecutor(1) as pool, rig_of(args, precision="float32", time_limit=TIME_LIMIT, window=6) as rig:
        embedded = pool.submit(fill, queries, index=args.index, settings=settings)
        rig.start_missing()
        queue_rig.send_twice(rig, submit)
        for name, fault in FAULTS.items():
            stage = next((stage for stage in STAGES if stage in name), "classification")
            batch = fault(rig, submit)
            print(f"{name}: {stage} resumed after {seconds_to_resume(rig, batch, stage):.0f} s", flush=True)
        results = [list(batch.answers(ordered=True)) for batch in batches]
    expected = embedded.result()
    print(f"`slotfill run`: {len(queries)} queries, {sum(len(answer.fills) for answer in expected)} fills")
    for answers in results:
        print("Queries that differ:", queue_rig.differences(answers, expected) or "none")


if __name__ == "__main__":
    main()
