"""Telling a person's words from what Open WebUI puts before them: its RAG template, and its list of files."""


def unwrap(message: str) -> tuple[str, str]:
    """The wrapper, which is empty if there is none, and the person's words."""
    end = _end_of_sources(message)
    if message[end:].lstrip().startswith("<attached_files>"):
        end = _end_of("</attached_files>", message, after=end)
    words = message[end:].strip()
    if not end or not words:
        return "", message
    return message[:end].strip(), words


def _end_of_sources(message: str) -> int:
    """Admins reword the template, but the tags around the passages stay."""
    last_source = message.rfind("</source>")
    if last_source < 0 or "<context>" not in message[:last_source]:
        return 0
    end = _end_of("</context>", message, after=last_source)
    if end == last_source:
        return 0
    if message[end:].lstrip().startswith("<user_query>"):  # Older templates quote the question once more.
        return _end_of("</user_query>", message, after=end)
    return end


def _end_of(tag: str, message: str, *, after: int) -> int:
    start = message.find(tag, after)
    return after if start < 0 else start + len(tag)
