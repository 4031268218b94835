from jobs.pacing import enqueue_if_idle
from jobs.registry import Queue, register_kind, sweep
from studies.files.staging import forget_unsent_files
from studies.models import Study

GENERATE = register_kind("answers.generate", handler="studies.answering.job.generate_answers", queue=Queue.BULK)
CLEAR_DELETED = register_kind("study.clear", handler="studies.deletion.clear_deleted_studies", queue=Queue.BULK)

sweep(every_seconds=60)(forget_unsent_files)


@sweep(every_seconds=60)
def resume_clearing() -> None:
    """After a crash, or a write that met the clearing."""
    if Study.deleted.exists():
        enqueue_if_idle(CLEAR_DELETED, "all")
