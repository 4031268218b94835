"""What the team's report shows. Nothing here knows of requests, so a frozen report can use it too."""

from rankings.boards import Context, Results
from rankings.parts import DIFFERING, DIVERGENCE
from rankings.wording import head_start_in_words, taste_in_words, verdict_on
from reports.charts import interval_rows
from reports.sections import list_correlations, pick_by_topic
from reports.team.topics import visible_topic_rankings
from voting.visibility import Viewer


def team_report(results: Results, viewer: Viewer) -> Context:
    """For reports/team/report.html."""
    board = results.team()
    topics, topics_withheld = visible_topic_rankings(results, viewer)
    return {
        "results": results,
        "board": board,
        "verdict": verdict_on(board, whose="the team’s"),
        "head_start": head_start_in_words(results),
        "rows": interval_rows(board.ranking),
        "controlled_rows": interval_rows(board.style_controlled),
        "topics": pick_by_topic(topics),
        "topics_withheld": topics_withheld,
        "taste": taste_in_words(board),
        "divergence": results.team_part(DIVERGENCE),
        "correlations": list_correlations(results),
        "differing": results.team_part(DIFFERING),
    }
