"""A markdown-it plugin that marks the direction of each part of a text that holds a right-to-left script."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from studies.markdown.direction import Direction, direction_of, direction_within, has_right_to_left

_ALWAYS_LEFT_TO_RIGHT = ("fence", "code_block", "code_inline", "maths")
_MAY_TURN = ("p", "li", "th", "td")


def bidi_plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.push("mark_directions", _mark_directions)


def _mark_directions(state: StateCore) -> None:
    if not has_right_to_left(state.src):
        return
    around: list[Direction] = [direction_of(state.src)]
    for index, token in enumerate(state.tokens):
        if token.nesting == 1:
            direction = around[-1]
            if token.level == 0 or token.tag in _MAY_TURN:
                direction = direction_within(_prose_inside(state.tokens, index), direction)
            if token.level == 0 or direction != around[-1]:
                token.attrSet("dir", direction)
            around.append(direction)
        elif token.nesting == -1:
            around.pop()
        for part in token.children or [token]:
            if part.type in _ALWAYS_LEFT_TO_RIGHT:
                part.attrSet("dir", "ltr")


def _prose_inside(tokens: list[Token], opening: int) -> str:
    texts = []
    index = opening + 1
    while tokens[index].level > tokens[opening].level:
        texts += [part.content for part in tokens[index].children or [] if part.type == "text"]
        index += 1
    return " ".join(texts)
