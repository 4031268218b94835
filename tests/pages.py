"""Reading pages in tests, wherever their templates break a line."""


def collapse(html):
    """The HTML with each run of white space as the one space that a browser shows."""
    return " ".join(html.split())
