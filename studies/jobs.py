from jobs.registry import Queue, register_kind

GENERATE = register_kind("answers.generate", handler="studies.answering.job.generate_answers", queue=Queue.BULK)
