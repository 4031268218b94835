"""Making a form safe to send twice: by a double click, after Back, or by a reload.

Copies of one request take turns. A copy then runs like any request, which is right for a form that only sets
something. A view that makes something calls `done_while`, and a copy gets the first reply instead.
"""

from accounts.repeats.middleware import was_sent_before
from accounts.repeats.outcomes import done_while

__all__ = ["done_while", "was_sent_before"]
