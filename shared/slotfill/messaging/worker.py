"""A stage's worker: a Celery process that claims units from the ledgers and hands them to the stage's task."""

import logging
import time
import traceback
import warnings
from collections.abc import Callable
from typing import TypeVar

from cachetools import TTLCache
from celery import signals
from celery.exceptions import SecurityWarning

from slotfill.core.errors import InputError, SetupError, SlotfillError
from slotfill.core.settings import Options
from slotfill.messaging.app import TASKS, create_app
from slotfill.messaging.codec import CodecError
from slotfill.messaging.ledger import Claim, Item, Ledger, Step
from slotfill.messaging.presence import Presence
from slotfill.messaging.store import AWAY, Store, queue_of
from slotfill.messaging.task import Task

Result = TypeVar("Result")

log = logging.getLogger(__name__)

START_SECONDS = 600  # for a child to load its models; Celery allows 4 unless told
PATIENCE = 15  # seconds for which a write is tried again while Redis is away


class Worker:
    def __init__(self, store: Store, task: Task, lease: float) -> None:
        self._store, self._task, self._lease = store, task, lease
        self._presence = Presence(store, task.stage, lease, self._extend)
        self._held: tuple[Ledger, Claim] | None = None
        self._refused: TTLCache[str, None] = TTLCache(maxsize=1000, ttl=lease)
        self._last_served = ""

    def run(self, time_limit: float) -> int:
        """Serves until SIGTERM. The work is done in one child process, which Celery replaces if it dies or hangs."""
        self._presence.check()
        stage, app = self._task.stage, create_app(self._store.url)
        app.conf.update(
            broker_transport="slotfill.messaging.transport:Transport",
            task_time_limit=time_limit,
            worker_proc_alive_timeout=START_SECONDS,
        )

        @app.task(name=TASKS[stage])
        def serve(schema: int) -> str:
            return self.serve()

        warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_process_init.connect(lambda **_: self._start(), weak=False)
        signals.worker_process_shutdown.connect(lambda **_: self._presence.stop(), weak=False)
        worker = app.Worker(
            hostname=self._presence.name,
            queues=[queue_of(stage)],
            pool_cls="prefork",
            concurrency=1,
            without_mingle=True,
            without_gossip=True,
            quiet=True,
        )
        worker.start()
        return worker.exitcode or 0

    def serve(self) -> str:
        """Works on one claim, taking the batches in turn, and says for Flower what was done."""
        ledgers = [Ledger(self._store, batch) for batch in self._store.active()]
        lengths = self._store.read(*(("LLEN", ledger.key(f"waiting:{self._task.stage}")) for ledger in ledgers))
        waiting = [ledger for ledger, length in zip(ledgers, lengths) if length]
        for ledger in sorted(waiting, key=lambda ledger: (ledger.batch <= self._last_served, ledger.batch)):
            if ledger.batch not in self._refused and (summary := self._serve(ledger)):
                self._last_served = ledger.batch
                return summary
        if any(ledger.batch in self._refused for ledger in waiting):
            time.sleep(1)  # the message will come again, for a worker that can take it
            return "left to another worker"
        return "nothing waiting"

    def _start(self) -> None:
        try:
            self._prepare(Options())
        except SlotfillError as error:
            log.warning("%s", error)
        self._presence.start()

    def _serve(self, ledger: Ledger) -> str | None:
        task = self._task
        try:
            if not (request := ledger.request()):
                return None
            model = self._prepare(request.options)
            claim = ledger.claim(task.stage, request, model, self._presence.name, task.capacity, self._lease)
            if claim.model != model:
                raise SetupError(f"The batch began with the model {claim.model}, and this worker has {model}.")
            return self._work(ledger, claim, request.options) if claim.units else None
        except SetupError as error:
            log.warning("Batch %s is left to another worker. %s", ledger.batch, error)
            self._refused[ledger.batch] = None
            ledger.refuse(self._presence.name, str(error))
        except (InputError, CodecError) as error:
            log.error("Batch %s failed. %s", ledger.batch, error)
            ledger.close("failed", f"{task.stage}: {error}")
        return None

    def _prepare(self, options: Options) -> str:
        try:
            return self._task.prepare(options)
        except SlotfillError:
            raise
        except Exception as error:  # a plug-in's own error
            raise SetupError(f"The model could not be loaded: {_logged(error)}.") from error

    def _work(self, ledger: Ledger, claim: Claim, options: Options) -> str:
        items, step = claim.items(), Step(ledger, self._task.stage)
        summary = f"batch {ledger.batch}: {len(items)} {'item' if len(items) == 1 else 'items'}"
        self._held = ledger, claim
        try:
            if failure := self._attempt(items, options, step):
                for unit in claim.units:
                    _patiently(ledger.retry, unit, failure)
                return f"{summary}, failed"
            return summary if _patiently(step.commit, list(claim.units)) else f"{summary}, no longer wanted"
        except (SetupError, *AWAY):
            _patiently(ledger.release, claim)
            raise
        finally:
            self._held = None

    def _attempt(self, items: list[Item], options: Options, step: Step) -> str | None:
        """Does the work, or says why it failed if the items may be to blame."""
        start = time.monotonic()
        try:
            self._task.work(items, options, step)
        except (SetupError, *AWAY):
            raise
        except Exception as error:
            return _logged(error)
        step.count(f"busy:{step.stage}", time.monotonic() - start)
        return None

    def _extend(self) -> None:
        if held := self._held:
            ledger, claim = held
            ledger.extend(claim.units, self._lease)


def _logged(error: Exception) -> str:
    """Logs where an error arose and names it. A foreign error's own message could quote a document."""
    reason = (isinstance(error, SlotfillError) and str(error)) or type(error).__name__
    log.error("%s, at\n%s", reason, "".join(traceback.format_tb(error.__traceback__)).rstrip())
    return reason


def _patiently(write: Callable[..., Result], *arguments: object) -> Result:
    for _ in range(PATIENCE * 2):
        try:
            return write(*arguments)
        except AWAY:
            time.sleep(0.5)
    return write(*arguments)
