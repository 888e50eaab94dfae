"""Redis's memory for batches of 1,000 and 10,000 queries, and the wait of a one-query batch submitted meanwhile."""

import time

from queue_common import parser_of, queries_of, rig_of


def peak_apart_from_results(rig, batch, until_answered):
    peak = 0
    while (status := batch.status()).state == "running" and status.answered < until_answered:
        reading = (
            rig.store.redis.pipeline().info("memory").memory_usage(f"slotfill:batch:{batch.id}:answers", samples=0)
        )
        memory, results = reading.execute()
        peak = max(peak, memory["used_memory"] - (results or 0))
        time.sleep(0.2)
    return peak


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--stop-after", type=int, default=10_000, metavar="N", help="answers, for costly queries")
    args = parser.parse_args()
    for size in 1000, 10_000:
        end = min(size, args.stop_after)
        with rig_of(args) as rig:
            rig.start_missing()
            idle, queries = rig.store.redis.info("memory")["used_memory"], queries_of(args, size)
            batch, peaks, waits = rig.cluster.submit(queries), [], []
            for quarter in range(1, 4):
                peaks.append(peak_apart_from_results(rig, batch, end * quarter // 4))
                start = time.monotonic()
                assert rig.slotfill("submit", "--wait", "--person", queries[0].name).returncode == 0
                waits.append(f"{time.monotonic() - start:.1f}")
            peaks.append(peak_apart_from_results(rig, batch, end))
            failed = sum(answer.status == "failed" for answer in batch.results())
            print(f"{batch.status().answered} of {size} queries answered, {failed} failed")
            print(f"  Redis: {idle / 1e6:.1f} MB idle, at most {max(peaks) / 1e6:.1f} MB apart from results")
            print(f"  one query meanwhile, by `submit --wait`: {', '.join(waits)} s", flush=True)


if __name__ == "__main__":
    main()
