"""What the block rules share."""

from markdown_it.rules_block import StateBlock


def line_at(state: StateBlock, number: int) -> str:
    """A line without its indentation, or the marks of the quotes and lists that hold it."""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()
