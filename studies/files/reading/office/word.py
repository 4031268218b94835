"""A Word file: its body, and the headers, footers, notes and comments around it."""

from studies.files.reading import messages
from studies.files.reading.office.markup import Part, attribute, open_main_part, related, root_of
from studies.files.reading.office.numbering import Numbering
from studies.files.reading.office.stories import Marks, Story
from studies.files.reading.results import ReadFile
from studies.files.reading.transcript import Transcript


def read_word(data: bytes) -> ReadFile:
    document = open_main_part(data)
    transcript = Transcript()
    numbering = Numbering(document)
    marks: Marks = {"footnote": {}, "endnote": {}, "comment": {}}

    def story_of(part: Part) -> Story:
        return Story(part, numbering, marks, transcript)

    def write_margins(kind: str) -> None:
        texts = [story_of(part).text_of(root_of(part)) for part in related(document, kind)]
        for text in dict.fromkeys(filter(None, texts)):  # Sections tend to repeat them.
            transcript.write(f"[{kind.title()}: {text}]")

    def write_notes(kind: str) -> None:
        for part in related(document, f"{kind}s"):
            notes = {attribute(note, "id"): note for note in root_of(part).iterfind("{*}" + kind)}
            for key, mark in list(marks[kind].items()):
                transcript.write(f"{mark} {story_of(part).text_of(notes.get(key, ()))}")

    write_margins("header")
    transcript.skip_line()
    for block in story_of(document).blocks_of(root_of(document)):
        transcript.write(block)
        transcript.skip_line()
    for kind in marks:
        write_notes(kind)
    write_margins("footer")
    # A Word file has no pages until it is laid out.
    return transcript.finish(messages.counted(transcript.count_words(), "word", "words"))
