"""Which ballot to deal next: the prompt and the pair whose vote would teach most for each word that must be read."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from rankings.stats.ballot_values import BallotValuer
from rankings.stats.pairing import PairMixer
from rankings.stats.pooling import PooledFit
from rankings.stats.posterior import Belief
from rankings.stats.ranking import chance_of_best, restrict
from rankings.stats.table import Floats, Ints, VoteTable
from rankings.stats.wins import laplacian

WORDS_OF_EFFORT = 280  # Deciding costs as much as reading so many words. With more, longer ballots are dealt.
SHARPNESS = 6  # Lower than for pairs alone: one short ballot can lift a pair, and colleagues should not all get it.
CANDIDATES = 3000  # Each pair has an equal share of these: its shortest ballots.
MOST_MODELS = 40  # With more, a pair's share would leave nothing to choose from.
KEPT_FOR_A_PAIR = 3
KEPT_FOR_ANY_PAIR = 8
LEAST_LISTED_SHARE = 0.01  # A pair that is dealt less often than this makes do with the prompts for any pair.


@dataclass(frozen=True, eq=False)
class Deck:
    """The answers that a dealer can deal. Prompts, topics and models have the names that they have in the votes."""

    prompts: tuple[Hashable, ...]
    topics: tuple[str | None, ...]  # By prompt.
    models: tuple[str, ...]
    style: Floats  # (prompts, models, STYLE_FEATURES), NaN where there is no answer.
    answer_words: Floats  # (prompts, models), the same.
    prompt_words: Floats
    length_percentile: Ints  # By prompt.


def usual_styles(models: Sequence[str], style: Floats) -> dict[str, list[float]]:
    """From `Deck.style`, the mean log counts of each model that has answers. Only the gaps between them mean anything.

    Answers are compared within a prompt, so that a model is not called wordy for having answered the long tasks.
    """
    answered = ~np.isnan(style[:, :, 0])
    share = answered / answered.sum(axis=1, keepdims=True)
    counts = np.nan_to_num(np.log1p(style))
    of_prompt = np.einsum("pm,pmf->pf", share, counts)
    above_prompt = counts.sum(axis=0) - answered.T @ of_prompt
    usual = np.linalg.pinv(laplacian(answered.T @ share), rcond=1e-9) @ above_prompt
    by_model = zip(models, usual.round(3).tolist(), strict=True)
    return dict(compress(by_model, answered.sum(axis=0)))


@dataclass(frozen=True)
class Shortlist:
    """For one person. Prompts are positions in the deck, best first, and never ones that they have seen."""

    weights: tuple[float, ...]  # For each of `BallotChooser.pairs`, as in `pair_priorities`.
    by_pair: dict[int, list[int]]  # By position among the pairs.
    any_pair: list[int]
    listed_words: float  # Of a typical ballot from these lists.
    random_words: float  # Of a typical one on a random prompt.


class BallotChooser:
    def __init__(self, fit: PooledFit, deck: Deck) -> None:
        """The deck needs from 2 to MOST_MODELS models, in the order of the fit's."""
        self.fit = fit
        self.deck = deck
        self.mixer = PairMixer(fit, deck.models)
        self.pairs = self.mixer.pairs
        first, second = self.mixer.first, self.mixer.second
        words = (deck.prompt_words[:, None] + deck.answer_words[:, first] + deck.answer_words[:, second]).T
        look_identical = (deck.style[:, first] == deck.style[:, second]).all(axis=2).T
        usable = ~np.isnan(words) & ~look_identical
        self._usable = usable  # This and the next are (pairs, prompts).
        self._usable_words = np.where(usable, words, 0)
        self.random_words = self._mean_words(barred=[])
        words = np.where(usable, words, np.inf)
        # These three are (pairs, candidates).
        self.prompt = np.argsort(words, axis=1, kind="stable")[:, : CANDIDATES // len(words)]
        self.words = np.take_along_axis(words, self.prompt, axis=1)
        self.effort = (self.words + WORDS_OF_EFFORT).astype(np.float32)

    def for_voters(
        self,
        voters: Collection[str] | None = None,
        *,
        seen: Mapping[str, list[int]] | None = None,
        barred: Mapping[str, list[int]] | None = None,
    ) -> Iterator[tuple[str, Shortlist]]:
        """`seen` has positions in the deck that a voter cannot be dealt, besides those that they have voted on.

        `barred` has those that are outside their topics, and so never come as random tasks either.
        """
        place_of = {prompt: place for place, prompt in enumerate(self.deck.prompts)}
        for source, wanted in self.fit.sources(voters):
            table = source.table
            valuer = BallotValuer(source, self._candidates(), self.mixer.dealt)
            place = np.array([*(place_of.get(prompt, -1) for prompt in table.prompts), -1])[table.prompt]
            rows = table.rows_by_voter()
            for batch, terms in source.posterior.people(np.eye(len(source.fitting.shared)), wanted):
                chances = chance_of_best(restrict(source.ratings_from(batch, terms), self.mixer.dealt))
                for voter, mean, covariance, chance in zip(batch, *terms, chances, strict=True):
                    value = valuer.value(Belief(mean, covariance), chance)
                    name = table.voters[voter]
                    ruled_out = place[rows[voter]].tolist() + (seen or {}).get(name, [])
                    yield name, self._shortlist(value, chance, seen=ruled_out, barred=(barred or {}).get(name, []))

    def for_newcomer(self) -> Shortlist:
        posterior = self.fit.posterior
        every_term = np.eye(len(posterior.shared))
        terms = Belief(posterior.team(every_term).mean, posterior.stranger_covariance(every_term))
        mean, covariance = restrict(self.fit.stranger(), self.mixer.dealt)
        (chance,) = chance_of_best(Belief(mean[None], covariance[None]))
        value = BallotValuer(self.fit, self._candidates(), self.mixer.dealt).value(terms, chance)
        return self._shortlist(value, chance, seen=[], barred=[])

    def _mean_words(self, *, barred: list[int]) -> Floats:
        """By pair, of a ballot on a random prompt."""
        is_allowed = np.ones(len(self.deck.prompts))
        is_allowed[barred] = 0
        return (self._usable_words @ is_allowed) / (self._usable @ is_allowed).clip(1)

    def _shortlist(self, value: Floats, chance: Floats, *, seen: list[int], barred: list[int]) -> Shortlist:
        worth = value.reshape(self.effort.shape) / self.effort
        is_unseen = np.ones(len(self.deck.prompts) + 1, bool)
        is_unseen[seen + barred] = False
        unseen_worth = worth * is_unseen[self.prompt]
        pair_worth = (unseen_worth if unseen_worth.any() else worth).max(axis=1)
        (weights,) = self.mixer.mix(pair_worth[None].astype(np.float64), chance[None], sharpness=SHARPNESS)

        listed = np.flatnonzero(weights >= LEAST_LISTED_SHARE)
        best = np.argsort(-unseen_worth[listed], axis=1, kind="stable")[:, :KEPT_FOR_A_PAIR]
        kept = (listed[:, None], best)
        is_kept = unseen_worth[kept] > 0
        lists = zip(listed.tolist(), self.prompt[kept], is_kept, strict=True)
        by_pair = {pair: prompts[keeps].tolist() for pair, prompts, keeps in lists}

        by_prompt = np.bincount(self.prompt.ravel(), (weights[:, None] * unseen_worth).ravel())
        any_pair = np.argsort(-by_prompt, kind="stable")[:KEPT_FOR_ANY_PAIR]
        words_by_pair = self._mean_words(barred=barred) if barred else self.random_words
        random_words = float(weights @ words_by_pair)
        has_first = is_kept[:, 0]  # The dealer takes the first of a list.
        first_words = self.words[kept][has_first, 0]
        listed_words = np.average(first_words, weights=weights[listed][has_first]) if has_first.any() else random_words
        return Shortlist(
            weights=tuple(weights.tolist()),
            by_pair=by_pair,
            any_pair=any_pair[by_prompt[any_pair] > 0].tolist(),
            listed_words=float(listed_words),
            random_words=random_words,
        )

    def _candidates(self) -> VoteTable:
        """As votes that have not been cast, pair after pair."""
        deck = self.deck
        prompt = self.prompt.ravel()
        a = np.repeat(self.mixer.first, self.prompt.shape[1])
        b = np.repeat(self.mixer.second, self.prompt.shape[1])
        topics = tuple(sorted({topic for topic in deck.topics if topic}))
        topic = np.array([topics.index(topic) if topic else -1 for topic in deck.topics], np.intp)
        return VoteTable(
            models=deck.models,
            voters=("",),
            prompts=deck.prompts,
            topics=topics,
            voter=np.zeros_like(a),
            a=a,
            b=b,
            score=np.full(len(a), 0.5),
            both_bad=np.zeros(len(a), bool),
            prompt=prompt,
            topic=topic[prompt],
            style_a=deck.style[prompt, a],
            style_b=deck.style[prompt, b],
            length_percentile=deck.length_percentile[prompt],
        )
