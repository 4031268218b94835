"""What the team's report shows. Nothing here knows of requests, so a frozen report can use it too."""

from rankings.boards import Context, Results
from rankings.parts import DIFFERING, DIVERGENCE, TOPICS
from rankings.wording import taste_in_words, verdict
from reports.charts import interval_rows
from reports.sections import list_correlations, pick_by_topic


def team_report(results: Results) -> Context:
    """For reports/team/report.html."""
    board = results.team()
    topics = results.topic_rankings(results.team_part(TOPICS))
    return {
        "results": results,
        "board": board,
        "verdict": verdict(board.ranking, votes=board.votes, whose="the team’s"),
        "rows": interval_rows(board.ranking),
        "controlled_rows": interval_rows(board.style_controlled),
        "topics": pick_by_topic(topics),
        "taste": taste_in_words(board),
        "divergence": results.team_part(DIVERGENCE),
        "correlations": list_correlations(results),
        "differing": results.team_part(DIFFERING),
    }
