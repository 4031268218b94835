from voting.models.ballots import Ballot, Exposure, PairPriorities, PairTally
from voting.models.battles import Battle, TaskMessage
from voting.models.rounds import Matchup, Round
from voting.models.voters import Voter
from voting.models.votes import Choice, Reason, Vote

__all__ = [
    "Ballot",
    "Battle",
    "Choice",
    "Exposure",
    "Matchup",
    "PairPriorities",
    "PairTally",
    "Reason",
    "Round",
    "TaskMessage",
    "Vote",
    "Voter",
]
