"""The Celery app. Messages only wake a worker: a job's row in the database is the truth."""

from celery import Celery
from django.conf import settings
from kombu.transport import TRANSPORT_ALIASES

TRANSPORT_ALIASES["sqla"] = "jobs.embedded:Transport"

app = Celery("palate", include=["jobs.tasks"])
app.set_default()
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_connection_timeout=1,
    task_default_queue="bulk",
    task_ignore_result=True,
    # A vote must not wait for a broker that is down; the sweeper sends the message later.
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
if settings.BROKER_URL.startswith("redis"):
    app.conf.broker_transport_options = {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
