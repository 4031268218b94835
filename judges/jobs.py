from jobs.registry import Queue, register_kind

JUDGE = register_kind("verdicts.judge", handler="judges.judging.job.judge_study", queue=Queue.BULK)
