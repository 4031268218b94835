from studies.models.calls import Call, Slot
from studies.models.contestants import Contestant, Endpoint, LiveModel, name_key
from studies.models.prompts import USABLE_STATUSES, Answer, Prompt, Reply, Status, Topic
from studies.models.reminders import ReminderPlan
from studies.models.study import Batch, Study

__all__ = [
    "USABLE_STATUSES",
    "Answer",
    "Batch",
    "Call",
    "Contestant",
    "Endpoint",
    "LiveModel",
    "Prompt",
    "ReminderPlan",
    "Reply",
    "Slot",
    "Status",
    "Study",
    "Topic",
    "name_key",
]
