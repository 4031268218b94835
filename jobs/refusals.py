"""The one base class of refusals. Free of Django, so that every package can use it."""


class Refusal(Exception):
    """Palate will not do what was asked. Its message names the cause, and is for the person who asked."""
