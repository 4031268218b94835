"""The versions of a prompt form a chain, of which only the newest can be edited or in use."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, QuerySet

from studies.models import Prompt, Study


def is_replaced() -> Exists:
    return Exists(Prompt.objects.filter(previous_version=OuterRef("pk")))


def newest_versions(study: Study) -> QuerySet[Prompt]:
    """In use or retired."""
    return study.prompts.shared().filter(~is_replaced())


def newest_version(prompt: Prompt) -> Prompt:
    while later := prompt.later_versions.first():
        prompt = later
    return prompt


class Chains:
    """All of a study's, as they stood when this was made."""

    def __init__(self, study: Study) -> None:
        links = study.prompts.exclude(previous_version=None).values_list("pk", "previous_version")
        self._before = {later: earlier for later, earlier in links if earlier}
        self._after = {earlier: later for later, earlier in self._before.items()}

    def versions_of(self, prompt_id: int) -> list[int]:
        """Oldest first, with the prompt itself."""
        while prompt_id in self._before:
            prompt_id = self._before[prompt_id]
        chain = [prompt_id]
        while chain[-1] in self._after:
            chain.append(self._after[chain[-1]])
        return chain

    def with_versions(self, prompt_ids: Collection[int]) -> list[int]:
        return sorted({version for pk in prompt_ids for version in self.versions_of(pk)})

    def unlink(self, prompt_ids: Collection[int]) -> None:
        """Take these out of their chains, and join up the versions that are left."""
        leaving = set(prompt_ids)
        for later, linked in self._before.items():
            earlier: int | None = None if later in leaving else linked
            while earlier in leaving:
                earlier = self._before.get(earlier)
            if earlier != linked:
                Prompt.objects.filter(pk=later).update(previous_version=earlier)
