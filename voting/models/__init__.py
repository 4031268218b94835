from studies.reasons import Reason
from voting.models.ballots import Ballot, Exposure, NamedTopic, PairPriorities, PairTally
from voting.models.battles import Battle, FamiliarModel, TaskMessage
from voting.models.rounds import Matchup, Round
from voting.models.stops import StoppedTopic
from voting.models.topic_limits import NO_LIMITS, TOPIC_OF_PROMPT, TopicLimits
from voting.models.voters import Voter
from voting.models.votes import Choice, Vote

__all__ = [
    "NO_LIMITS",
    "TOPIC_OF_PROMPT",
    "Ballot",
    "Battle",
    "Choice",
    "Exposure",
    "FamiliarModel",
    "Matchup",
    "NamedTopic",
    "PairPriorities",
    "PairTally",
    "Reason",
    "Round",
    "StoppedTopic",
    "TaskMessage",
    "TopicLimits",
    "Vote",
    "Voter",
]
