from studies.models.calls import Call, Reservation, Slot
from studies.models.contestants import TOKEN_PRICES, Contestant, Endpoint, LiveModel, name_key
from studies.models.files import Attachment
from studies.models.prompts import USABLE_STATUSES, Answer, Prompt, Reply, Status, Topic
from studies.models.reminders import ReminderPlan
from studies.models.study import Batch, Study

__all__ = [
    "TOKEN_PRICES",
    "USABLE_STATUSES",
    "Answer",
    "Attachment",
    "Batch",
    "Call",
    "Contestant",
    "Endpoint",
    "LiveModel",
    "Prompt",
    "ReminderPlan",
    "Reply",
    "Reservation",
    "Slot",
    "Status",
    "Study",
    "Topic",
    "name_key",
]
