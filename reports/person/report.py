"""What a person's report shows. Nothing here knows of requests, so a frozen report can use it too."""

from rankings.boards import Board, Context, Results
from rankings.parts import ELO_HISTORY, GROUPS, PICKS, TOPICS
from rankings.predictions import Predicted, Predictions
from rankings.stats.taste import LEAST_VOTES_FOR_TASTE
from rankings.wording import head_start_in_words, leader_in_use, taste_in_words, verdict_on
from reports.charts import elo_chart, in_strides, interval_rows
from reports.sections import list_correlations, pick_by_topic
from voting.models import Voter
from voting.visibility import Viewer


def person_report(results: Results, voter: Voter | None, viewer: Viewer) -> Context:
    """For reports/person/report.html, or newcomer_report.html if `board.votes` is 0.

    `voter` is None for a reader who has never opened the voting page.
    """
    board = results.of(voter)
    team = results.team()
    is_mine = not voter or voter.person_id == viewer.reader.pk
    whose = "your" if is_mine else "their"
    context = {"results": results, "voter": voter, "is_mine": is_mine, "whose": whose, "board": board, "team": team}
    context["head_start"] = head_start_in_words(results)
    if not board.votes:
        return context | _before_voting(Predictions(results, viewer).for_voter(voter), team, whose)
    is_blind = is_mine and viewer.is_blind
    history = results.person_part(voter, ELO_HISTORY)
    if history and is_blind:
        history = in_strides(history)
    topics = results.shown_topic_rankings(results.person_part(voter, TOPICS))
    colleagues = team.people if board.excluded else team.people - 1
    return context | {
        "verdict": verdict_on(board, whose=whose),
        "rows": interval_rows(board.ranking, team.ranking),
        "controlled_rows": interval_rows(board.style_controlled, team.style_controlled),
        "topics": pick_by_topic(topics),
        "taste": taste_in_words(board, results.person_part(voter, PICKS)),
        "starts_from_group": results.person_part(voter, GROUPS),
        "has_enough_votes": board.votes >= LEAST_VOTES_FOR_TASTE,
        "has_colleagues": colleagues > 0,
        "correlations": list_correlations(results, voter),
        "elo_chart": elo_chart(history, results.contestants) if history else None,
        "is_blind": is_blind,
    }


def _before_voting(predicted: Predicted | None, team: Board, whose: str) -> Context:
    if not predicted:
        best_guess = None if team.all_bad else leader_in_use(team.ranking)
        level = verdict_on(team, whose=whose).found.usable[:2]
        return {"rows": interval_rows(team.ranking), "best_guess": best_guess, "level": level}
    rows = interval_rows(predicted.ranking, team.ranking)
    return {"predicted": predicted, "verdict": predicted.verdict(whose), "rows": rows}
