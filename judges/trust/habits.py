"""What is known of a judge beyond its verdicts."""

import re

from django.db.models import Count, Q

from judges.models import Judge, Opinion, Variant
from steering.names import read_name
from steering.preferences import full_name
from studies.models import Contestant
from voting.models import Voter

# Each pair is shown both ways round, so a judge that goes by content picks each place exactly as often.
# A share for one place, and the fewest picks from which it counts: chance gives six alike once in 32 times.
LEANS = {"always": (0.95, 6), "mostly": (0.7, 20)}

_LENGTH_WISH = re.compile(
    r"\b(?:(?P<shorter>concise\w*|brief|brevity|terse\w*|succinct\w*|short(?:er|est)?|to the point)"
    r"|(?P<longer>thorough\w*|detailed|comprehensive|verbos\w+|wordy|lengthy|long(?:er|est)?))\b",
    re.IGNORECASE,
)
# These say nothing of an answer's length.
_OTHER_SENSE = re.compile(
    r"\b((as|so) long as|no longer|in short|\w+ (sentences|reason(ing)?|justification|verdict))\b", re.IGNORECASE
)
# "Do not reward longer answers" asks for no lean at all, but "Avoid long answers" asks for the opposite one.
_WARNING = re.compile(r"\b(not|never|avoid|ignore|regardless|penali[sz]e)\b|n['’]t\b", re.IGNORECASE)
_AGAINST = re.compile(r"\b(avoid|penali[sz]e|dislike|less)( too| \w+ly)? $", re.IGNORECASE)
_OPPOSITE = {"shorter": "longer", "longer": "shorter"}

_RELEASE = re.compile(r"[-@_](\d{4}-\d\d-\d\d|\d{8}|\d{4}|latest)$|:latest$|\.gguf$")
_REMARK = re.compile(r" \([^()]*\)$")


def position_counts(voter: Voter) -> tuple[int, int] | None:
    """How many single calls picked the answer shown first, and second. None if it was never shown two."""
    picks = Opinion.objects.filter(judge__voter=voter, rival__isnull=False, value__isnull=False)
    counts = picks.aggregate(
        calls=Count("pk"),
        first=Count("pk", filter=Q(value=Opinion.FIRST)),
        second=Count("pk", filter=Q(value=Opinion.SECOND)),
    )
    return (counts["first"], counts["second"]) if counts["calls"] else None


def position_lean(share: float, picks: int) -> str:
    """A key of LEANS, or nothing. `share` is that of either place."""
    larger_share = max(share, 1 - share)
    for lean, (least_share, fewest_picks) in LEANS.items():
        if larger_share >= least_share and picks >= fewest_picks:
            return lean
    return ""


def asked_length(voter: Voter, dimension: str) -> str:
    """Either "shorter" or "longer", if the judge's criterion or its guidance asks for such answers, in English."""
    told = [dimension.rpartition(": ")[2]]
    if judge := Judge.objects.filter(voter=voter).select_related("profile").first():
        wishes = judge.profile.wishes if judge.profile else {}
        told += [wishes.get(dimension, ""), judge.system_prompt]
    for clause in re.split(r"[.,;!\n]", "\n".join(told)):
        if length := length_wished(clause):
            return length
    return ""


def length_wished(clause: str) -> str:
    clause = _OTHER_SENSE.sub("", clause)
    wish = _LENGTH_WISH.search(clause)
    if not wish or not wish.lastgroup:
        return ""
    lead_up = clause[: wish.start()]
    against = _AGAINST.search(lead_up)
    if _WARNING.search(_AGAINST.sub("", lead_up)):
        return ""
    return _OPPOSITE[wish.lastgroup] if against else wish.lastgroup


def failure_count(voter: Voter) -> int:
    """Calls that failed or were unreadable, and have not been made good by a retry."""
    return Opinion.objects.filter(judge__voter=voter, value=None).count()


def own_models(voter: Voter) -> list[Contestant]:
    """The contestants that are the judge's own model, going by model ids or, where there are none, by names."""
    model_id = Judge.objects.filter(voter=voter).values_list("model_id", flat=True).first()
    own = _plain_name(model_id or voter.name.removesuffix("_pair"))  # MT-Bench's files say "gpt4_pair".
    contestants = Contestant.objects.filter(study=voter.study_id).shared()
    return [each for each in contestants if own and own == _plain_name(each.model_id or each.name)]


def _plain_name(name: str) -> str:
    """The same for "openai/gpt-4o-2024-08-06" and "GPT 4o", but not for "gpt-4o-mini"."""
    name = _REMARK.sub("", name.casefold())
    name = name.rpartition("/")[2]
    name = _RELEASE.sub("", name)
    return re.sub(r"[\W_]", "", name)


def profile_dimensions(contestant: Contestant) -> list[str]:
    """The `dimension` names of a steered model's profile, or a prompted variant's.

    A new version of a variant has them while it keeps the instructions.
    """
    steered = read_name(contestant.model_id)
    if steered and steered.profile:
        return list(map(full_name, steered.profile))
    version: Contestant | None = contestant
    while version:
        variant = Variant.objects.select_related("profile").filter(contestant=version).first()
        if variant:
            return [name for name, wish in variant.profile.wishes.items() if wish in contestant.system_prompt]
        version = version.previous_version
    return []
