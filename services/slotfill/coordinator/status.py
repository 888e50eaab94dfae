"""How far a batch has come, and what holds it up."""

from dataclasses import dataclass
from typing import cast

from slotfill.messaging.ledger import Ledger, State
from slotfill.messaging.store import MOST_ACTIVE, ROLES, RUNNING, STAGES, Role, Stage, Store


@dataclass(frozen=True, slots=True)
class StageStatus:
    """Retrieval and validation count queries; annotation and classification count documents."""

    done: int
    waiting: int  # or in hand
    failed: int
    workers: int
    rate: float  # done a second, since the stage began on the batch
    busy: float  # seconds of work, over all workers
    model: str


@dataclass(frozen=True, slots=True)
class Status:
    batch: str
    state: State
    total: int  # queries
    answered: int
    stages: dict[Stage, StageStatus]
    submitted: float  # seconds since 1970
    expires: float | None  # when the results go, once the batch has ended
    error: str | None  # why it failed
    obstacles: tuple[str, ...]  # why it cannot finish as things stand


def status_of(ledger: Ledger) -> Status | None:
    store, key = ledger.store, ledger.key
    fields, answered, refusals, rank = store.read(
        ("HGETALL", key("meta")),
        ("LLEN", key("answers")),
        ("HGETALL", key("refusals")),
        ("ZRANK", RUNNING, ledger.batch),
    )
    if not fields:
        return None
    meta = {name.decode(): value.decode() for name, value in fields.items() if name != b"options"}
    workers, end = store.workers(), float(meta.get("ended") or store.now())
    is_running = meta["state"] == "running"

    def count(name: str) -> int:
        return int(meta.get(name, 0))

    def stage_status(stage: Stage, entered: int) -> StageStatus:
        done, failed = count(f"done:{stage}"), count(f"failed:{stage}")
        seconds = end - float(meta.get(f"began:{stage}", end))
        return StageStatus(
            done,
            entered - done - failed if is_running else 0,
            failed,
            len(workers[stage]),
            done / seconds if seconds > 0 else 0.0,
            float(meta.get(f"busy:{stage}", 0)),
            meta.get(f"model:{stage}", ""),
        )

    entered = map(count, ("total", "entered:annotation", "done:annotation", "entered:validation"))
    obstacles = obstacles_of(workers, {name.decode(): reason.decode() for name, reason in refusals.items()})
    if (rank or 0) >= MOST_ACTIVE:
        obstacles.append(f"The batch waits its turn: {MOST_ACTIVE} are worked on at once.")
    return Status(
        ledger.batch,
        cast(State, meta["state"]),
        count("total"),
        answered,
        {stage: stage_status(stage, number) for stage, number in zip(STAGES, entered)},
        float(meta["submitted"]),
        None if is_running else end + count("keep"),
        meta.get("error") or None,
        tuple(obstacles) if is_running else (),
    )


def obstacles_of(workers: dict[Role, list[str]], refusals: dict[str, str]) -> list[str]:
    obstacles = []
    for role in ROLES:
        if not workers[role]:
            obstacles.append(f"No {role} worker is alive. Start one with `slotfill worker {role}`.")
        elif all(name in refusals for name in workers[role]):
            obstacles.append(f"No {role} worker can take the batch. {refusals[workers[role][0]]}")
    return obstacles


def all_statuses(store: Store) -> list[Status]:
    """Of every batch that has not expired, oldest first."""
    batches = {key.decode().split(":")[2] for key in store.redis.scan_iter("slotfill:batch:*:meta", count=1000)}
    statuses = filter(None, (status_of(Ledger(store, batch)) for batch in batches))
    return sorted(statuses, key=lambda status: status.submitted)
