class SteeringError(Exception):
    """Something that the person who ran the command can mend. `str()` says what."""


class TooLong(SteeringError):
    """The text does not fit the model's context."""
