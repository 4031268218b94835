"""Sending a job's id to the workers, and the upkeep of the embedded broker."""

import logging
import sqlite3
from contextlib import closing

from celery import current_app
from django.conf import settings
from django.utils import timezone
from filelock import FileLock

from jobs.models import Job
from jobs.registry import Queue

logger = logging.getLogger(__name__)


def send(job: Job) -> None:
    """Wake a worker for `job`. A failure is not the caller's problem: the sweeper sends it again."""
    try:
        current_app.send_task("jobs.run", args=[job.pk], queue=job.queue, ignore_result=True, retry=False)
    except Exception as error:
        logger.warning("Job %s waits for the broker (%s).", job.pk, type(error).__name__)
    else:
        Job.objects.filter(pk=job.pk).update(sent_at=timezone.now())


def is_embedded() -> bool:
    return settings.BROKER_URL.startswith("sqla+sqlite")


def declare_queues() -> None:
    """Create the embedded broker's tables and queues, which processes would otherwise race to do."""
    if not is_embedded():
        return
    with FileLock(settings.DATA_DIR / "broker.lock"), current_app.connection_for_write() as connection:
        with closing(sqlite3.connect(settings.BROKER_FILE, timeout=20)) as database:
            database.execute("PRAGMA journal_mode=WAL")
        for name in Queue:
            current_app.amqp.queues[name.value].bind(connection.default_channel).declare()


def prune_delivered() -> None:
    """The embedded broker hides the messages that it has delivered, but never deletes them."""
    if is_embedded():
        declare_queues()
        with closing(sqlite3.connect(settings.BROKER_FILE, timeout=20)) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")
