"""From a fit to what the dealer reads: each voter's weights for the pairs, and their shortlists of prompts."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain

from rankings.decks import load_deck
from rankings.stats.choosing import MOST_MODELS, BallotChooser, Deck, Shortlist
from rankings.stats.pairing import pair_priorities
from rankings.stats.pooling import PooledFit
from rankings.stored import Json
from studies.models import Study
from voting.ballots.pairing import pack_priorities
from voting.ballots.shortlists import RANDOM_TASK_EVERY, pack_norms, pack_shortlists
from voting.models import Exposure
from voting.topic_limits import limits_by_person

WEIGHTS_AT_ONCE = 2_000_000
VOTERS_NAMED = 1000  # In one query.


def chosen_ballots(study: Study, fit: PooledFit, voters: Collection[str]) -> tuple[dict[str, Json], Json]:
    """The priorities of these voters, and those of someone new."""
    in_play = {str(pk) for pk in study.contestants.in_play().values_list("pk", flat=True)}
    models = tuple(model for model in fit.table.models if model in in_play)
    deck = load_deck(study, models) if 2 <= len(models) <= MOST_MODELS else None
    if not deck or not deck.prompt_ids:
        return _chosen_pairs(fit, voters, models)
    with_topics = deck.with_topics_of(study)
    chooser = BallotChooser(fit, with_topics)
    pairs = [(int(one), int(other)) for one, other in chooser.pairs]
    prompt_ids = deck.prompt_ids
    norms = pack_norms(percentiles=deck.percentiles.tolist(), usual_styles=deck.usual_styles)

    def pack(found: Shortlist) -> Json:
        by_pair = {pairs[pair]: [prompt_ids[at] for at in prompts] for pair, prompts in found.by_pair.items()}
        any_pair = [prompt_ids[at] for at in found.any_pair]
        words = round(found.listed_words + (found.random_words - found.listed_words) / RANDOM_TASK_EVERY)
        return pack_priorities(pairs, found.weights) | pack_shortlists(by_pair, any_pair, words=words) | norms

    seen = _seen_prompts(study, voters, prompt_ids)
    found = chooser.for_voters(voters, seen=seen, barred=_barred_prompts(study, voters, with_topics))
    return {voter: pack(shortlist) for voter, shortlist in found}, pack(chooser.for_newcomer())


def _seen_prompts(study: Study, voters: Collection[str], prompt_ids: list[int]) -> dict[str, list[int]]:
    """Positions in `prompt_ids`. A skipped prompt leaves no vote to go by, and nor does a task that someone shared."""
    place_of = {prompt_id: place for place, prompt_id in enumerate(prompt_ids)}
    whose = {"voter__in": voters} if len(voters) <= VOTERS_NAMED else {"voter__study": study}
    dealt = Exposure.objects.filter(**whose).values_list("voter", "prompt")
    shared = study.prompts.filter(is_dealable=True, author__voters__study=study).values_list("author__voters", "pk")
    seen = defaultdict(list)
    for voter_id, prompt_id in chain(dealt, shared):
        if prompt_id in place_of:
            seen[str(voter_id)].append(place_of[prompt_id])
    return seen


def _barred_prompts(study: Study, voters: Collection[str], deck: Deck) -> dict[str, list[int]]:
    """Positions in the deck that are outside a voter's topics."""
    limits_of = limits_by_person(study)
    if not limits_of:
        return {}
    topic_ids = [int(topic) if topic else None for topic in deck.topics]
    barred = {}
    for voter_id, person_id in study.voters.values_list("pk", "person"):
        limits = limits_of.get(person_id)
        if limits and str(voter_id) in voters:
            barred[str(voter_id)] = [place for place, topic in enumerate(topic_ids) if not limits.allows(topic)]
    return barred


def _chosen_pairs(fit: PooledFit, voters: Collection[str], models: Collection[str]) -> tuple[dict[str, Json], Json]:
    """For a study of own tasks alone, or of very many models."""
    weights_each = max(len(models), 1) ** 2
    step = max(1, WEIGHTS_AT_ONCE // weights_each)
    names = sorted(voters)
    packed: dict[str, Json] = {}
    for start in range(0, max(len(names), 1), step):  # At least once, for the newcomer's.
        found = pair_priorities(fit, names[start : start + step], models=models)
        pairs = [(int(one), int(other)) for one, other in found.pairs]
        for voter, weights in found.by_voter.items():
            packed[voter] = pack_priorities(pairs, weights)
    return packed, pack_priorities(pairs, found.newcomer)
