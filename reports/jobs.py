from jobs.registry import Queue, register_kind

FREEZE = register_kind("rankings.freeze", handler="reports.sharing.freezing.freeze", queue=Queue.RANKINGS)
