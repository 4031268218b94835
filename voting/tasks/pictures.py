"""Whether a message may hold a picture. The answer never depends on the pair, which would say who is in it."""

from studies.models import Prompt, Study

TOO_FEW_MODELS = (
    "Pictures cannot be sent here, since fewer than two of this study’s models accept them. "
    "An admin can mark those that do."
)
ONLY_AT_THE_START = (
    "Not every model here accepts pictures, so one cannot join a conversation that began without. "
    "Start a new task with it."
)


def obstacle_to_pictures(study: Study, ongoing: Prompt | None = None) -> str:
    """For a new task, or a follow-up in `ongoing`. Empty if there is none."""
    accepts = list(study.contestants.live().values_list("accepts_images", flat=True))
    if sum(accepts) < 2:
        return TOO_FEW_MODELS
    if ongoing and not all(accepts) and not any(file.is_picture for file in ongoing.files_of(1)):
        return ONLY_AT_THE_START
    return ""
