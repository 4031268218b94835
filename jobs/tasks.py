from celery import shared_task

from jobs.connections import release_connection
from jobs.running import run_job


@shared_task(name="jobs.run")
def run(job_id: int) -> None:
    try:
        run_job(job_id)
    finally:
        release_connection()
