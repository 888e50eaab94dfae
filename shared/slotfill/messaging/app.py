"""The Celery app. A message only says that its stage has a unit waiting: which one, the ledger decides.

So a lost message is made good by sending another, a repeated one finds nothing to do, and none holds a user's text.
"""

import os
import ssl

from celery import Celery

from slotfill.messaging.codec import SCHEMA
from slotfill.messaging.store import Stage, queue_of

TASKS: dict[Stage, str] = {
    "retrieval": "slotfill.retrieve",
    "annotation": "slotfill.annotate",
    "classification": "slotfill.classify",
    "validation": "slotfill.validate",
}


def create_app(url: str) -> Celery:
    for variable in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[variable]  # another project's, which Celery would put before the settings here
    app = Celery("slotfill")
    app.conf.update(
        broker_url=url,
        broker_use_ssl=url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True},
        broker_transport_options={"ack_emulation": False, "socket_connect_timeout": 5, "socket_keepalive": True},
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        accept_content=["msgpack"],
        task_serializer="msgpack",
        event_serializer="msgpack",
        result_serializer="msgpack",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_send_task_events=True,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_disable_prefetch=True,
        worker_lost_wait=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


def send(app: Celery, stage: Stage, count: int) -> None:
    for _ in range(count):
        app.send_task(TASKS[stage], kwargs={"schema": SCHEMA}, queue=queue_of(stage), ignore_result=True)
