"""The names of the lines in which battles wait. Those in one line wait for the same thing."""

RUNNING_AT_ONCE = 5  # For each person in a study, at one endpoint. Their further battles there wait.

OWN_LINES = "voter:"
MODEL_LINES = "model:"


def own_lines(voter_id: int) -> str:
    """How the names of all this voter's lines begin."""
    return f"{OWN_LINES}{voter_id}:"


def own_line(voter_id: int, endpoint_id: int) -> str:
    return f"{own_lines(voter_id)}{endpoint_id}"


def money_line(study_id: int) -> str:
    return f"money:{study_id}"


def model_line(endpoint_id: int | None, model_id: str) -> str:
    return f"{MODEL_LINES}{endpoint_id}:{model_id}"
