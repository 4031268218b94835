"""A round's own kinds of job. Its answers and its judge's verdicts come from the study's usual runs."""

from jobs.registry import Queue, register_kind

DECIDE = register_kind("rounds.decide", handler="plans.rounds.deciding.decide_round", queue=Queue.RANKINGS)
MAIL_ASKS = register_kind("mail.round", handler="plans.rounds.mailing.send_asks", queue=Queue.BULK)
