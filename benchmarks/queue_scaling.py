"""Times one and then two annotation workers, of one thread and with cold caches, on a filled queue."""

import signal
import subprocess
import time
from contextlib import contextmanager, nullcontext

from queue_common import parser_of, queries_of, rig_of
from queue_rig import SLOTFILL, until

HOST = "slotfill-bench"
HERE, THERE = "198.18.77.1", "198.18.77.2"  # from the range that is set aside for benchmarks


@contextmanager
def other_host():
    """A network namespace whose only link leads to this machine."""

    def ip(words):
        subprocess.run(["ip", *words.split()], check=True)

    ip(f"netns add {HOST}")
    try:
        ip(f"link add slotfill0 type veth peer name eth0 netns {HOST}")
        for where, link, address in ("", "slotfill0", HERE), (f"-n {HOST}", "eth0", THERE):
            ip(f"{where} address add {address}/30 dev {link}")
            ip(f"{where} link set {link} up")
        yield
    finally:
        ip(f"netns delete {HOST}")


def start_remote(rig, name, index):
    """A worker that has Redis's URL and nothing else of the cluster: its folder and the index are hidden from it."""
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
    program = ["ip", "netns", "exec", HOST, "sh", "-c", hide, "sh", str(rig.folder), str(index), *SLOTFILL]
    url = rig.url.replace("127.0.0.1", HERE)
    rig.start("annotation", name=name, program=program, environment=rig.environment | {"SLOTFILL_REDIS_URL": url})


def drain(args, workers, is_remote=False):
    names = [f"annotation-{number}" for number in range(workers)]
    with other_host() if is_remote else nullcontext(), rig_of(args, window=10**6, bind=is_remote and HERE) as rig:
        rig.start_redis()
        for role in "coordinator", "retrieval":
            rig.start(role)
        for name in names:
            start_remote(rig, name, args.index) if is_remote else rig.start("annotation", name=name)
        rig.await_ready(*names)
        for name in names:
            rig.signal(name, signal.SIGSTOP)
        batch = rig.cluster.submit(queries_of(args))
        until(lambda: not batch.status().stages["retrieval"].waiting)
        until(lambda: not any(rig.store.redis.hscan_iter(f"slotfill:batch:{batch.id}:units", "retrieval:*")))
        rig.kill("retrieval")
        start = time.monotonic()
        for name in names:
            rig.signal(name, signal.SIGCONT)
        until(lambda: not batch.status().stages["annotation"].waiting, pause=0.1)
        seconds, documents = time.monotonic() - start, batch.status().stages["annotation"].done
    print(
        f"{workers} {'on another host' if is_remote else 'here'}: {documents} documents in {seconds:.1f} s", flush=True
    )
    return seconds


def main():
    parser = parser_of(__doc__)
    parser.add_argument(
        "--remote", action="store_true", help="also two in a network namespace; needs root and iproute2"
    )
    args = parser.parse_args()
    one = drain(args, 1)
    for is_remote in (False, True) if args.remote else (False,):
        print(f"  {one / drain(args, 2, is_remote):.2f} times as fast")


if __name__ == "__main__":
    main()
