from jobs.registry import sweep
from studies.lifecycle import close_overdue_studies
from voting.turnout.scheduling import send_due_reminders

sweep(every_seconds=5)(close_overdue_studies)
sweep(every_seconds=30)(send_due_reminders)
