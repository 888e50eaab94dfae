"""Times one batch through `slotfill run` and `slotfill up`, and what each process of the cluster costs (Linux)."""

import os
import time
from pathlib import Path

from queue_common import parser_of, rig_of
from queue_rig import SLOTFILL, until


def timed(rig, *arguments):
    start = time.monotonic()
    done = rig.slotfill(*arguments, "--format", "jsonl")
    assert done.returncode == 0, done.stderr
    return time.monotonic() - start, done.stdout.count("\n")


def usage(pids):
    """Processor seconds of these processes and their children, and the largest peak of memory among them, in MiB."""
    children = [child for pid in pids for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    ticks, peaks = 0, []
    for pid in *pids, *children:
        ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
        peaks.append(int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024)
    return ticks / os.sysconf("SC_CLK_TCK"), max(peaks)


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--no-run", action="store_true", help="only the cluster's costs")
    args = parser.parse_args()
    with rig_of(args, threads=None) as rig:
        if not args.no_run:
            run, fills = timed(rig, "run", "--queries", args.queries)
            print(f"run: {run:.1f} s, {fills} fills", flush=True)
        start = time.monotonic()
        rig.spawn("up", [*SLOTFILL, "up"])
        until(lambda: "Ready" in rig.log.read_text())
        started = time.monotonic() - start
        rig.connect(rig.folder / "cluster")
        pids = {role: [name.split(":")[-1] for name in names] for role, names in rig.cluster.workers().items()}
        pids["redis"] = [rig.store.redis.info()["process_id"]]
        before = {role: usage(own)[0] for role, own in pids.items()}
        queue, fills = timed(rig, "submit", "--queries", args.queries, "--id", "timed", "--wait")
        print(f"queue: {queue:.1f} s, {fills} fills, after {started:.1f} s for `up` to start")
        if not args.no_run:
            print(f"ratio: {queue / run:.2f}, or {(queue + started) / run:.2f} with that start")
        status, redis = rig.cluster.batch("timed").status(), rig.store.redis.info()
        documents = status.stages["annotation"].done
        print(f"{status.total} queries, {documents} documents read")
        for role, own in pids.items():
            seconds, peak = usage(own)
            print(f"{role}: {1000 * (seconds - before[role]) / documents:.2f} ms a document, {peak:.0f} MiB")
        answers = rig.store.redis.memory_usage("slotfill:batch:timed:answers", samples=0)
        print(f"Redis took in {redis['total_net_input_bytes'] / documents / 1000:.1f} kB a document")
        print(
            f"Redis peaked at {redis['used_memory_peak'] / 1e6:.1f} MB; results: {answers / status.total:.0f} B a query"
        )
        rig.stop("up")


if __name__ == "__main__":
    main()
