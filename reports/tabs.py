"""Which of a study's five tabs a reader has, and which one a page belongs under."""

from dataclasses import dataclass

from accounts.access import Request
from studies.access import sees_results, takes_part
from studies.models import Study
from voting.models import Voter

# By how an address goes on after the study's own. A page falls under the first of its tabs that the reader has.
PLACES = {
    "vote/": ("vote", "mine"),
    "task/": ("vote", "mine"),
    "history/": ("vote", "mine"),
    "me/": ("mine", "vote"),
    "people/": ("people", "mine"),
    "team/heat-map/": ("people",),
    "team/participation/": ("people",),
    "setup/": ("setup",),
    "export/": ("setup",),
}
DETAILS = {
    "decision": "Trade-offs",
    "head_to_head": "Head to head",
    "opponents": "Head to head",
    "pair_votes": "Head to head",
    "win_rates": "Win rates",
    "judge_list": "Judges",
    "judge_trust": "Judges",
}
VIEWS = {"style": "Style set aside", "classic": "Elo and Bradley-Terry"}  # Other ways to read a ranking.


@dataclass(frozen=True)
class Tabs:
    offered: list[str]
    current: str
    detail: str  # The name of the page, if it is among the details of Results.

    @property
    def shows_own_votes(self) -> bool:
        """Own tasks and the history are under Vote, or under My result once voting is over."""
        return self.current == ("vote" if "vote" in self.offered else "mine")


def find_tabs(request: Request, study: Study, about: Voter | None) -> Tabs:
    """`about` is the voter whom the page is about, if there is one."""
    reader = request.user
    is_in = takes_part(reader, study)
    has_results = sees_results(reader, study)
    has = {
        "vote": is_in and study.is_open,
        "mine": is_in and has_results,
        "results": has_results,
        "people": reader.reads_reports,
        "setup": reader.is_admin,
    }
    offered = [tab for tab in has if has[tab]]
    current = next((tab for tab in _candidates(request, study, about) if has[tab]), "results")
    return Tabs(offered, current, _detail(request))


def _candidates(request: Request, study: Study, about: Voter | None) -> tuple[str, ...]:
    _, is_beneath, rest = request.path.partition(f"/studies/{study.slug}/")
    if not is_beneath:  # A ballot has an address of its own.
        return PLACES["vote/"]
    if about and rest.startswith(("people/", "frozen/")):
        return ("mine", "people") if about.person_id == request.user.pk else PLACES["people/"]
    return next((tabs for start, tabs in PLACES.items() if rest.startswith(start)), ())


def _detail(request: Request) -> str:
    name = request.resolver_match.url_name if request.resolver_match else None
    if name == "team_ranking":
        return VIEWS.get(request.GET.get("view", ""), "")
    return DETAILS.get(name or "", "")
