"""A markdown-it plugin for links and images whose address a reader can always reach."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token


def links_plugin(parser: MarkdownIt) -> None:
    # Link definitions vanish from the page, and each use repeats the address, however long.
    parser.disable("reference")
    parser.core.ruler.after("inline", "show_links", _show_links)


def _show_links(state: StateCore) -> None:
    for block in state.tokens:
        if block.children and "](" in block.content:
            block.children = _with_every_address(block.children)


def _with_every_address(tokens: list[Token]) -> list[Token]:
    shown: list[Token] = []
    is_in_link = False
    for token in tokens:
        if token.type == "image":
            shown += _image(token, is_in_link=is_in_link)
            continue
        if token.type == "link_close" and shown[-1].type == "link_open":
            shown.append(_text(str(shown[-1].attrs["href"])))
        if token.tag == "a":
            is_in_link = token.type == "link_open"
        shown.append(token)
    return shown


def _image(image: Token, *, is_in_link: bool) -> list[Token]:
    """Link to an image, since loading it would tell its host who is reading."""
    label = f"Image: {image.content}" if image.content else "Image"
    address = image.attrs["src"]
    title = {"title": image.attrs["title"]} if "title" in image.attrs else {}
    if is_in_link:
        details = " ".join(map(str, [address, *title.values()]))
        return [_text(f"{label} ({details})")]
    opening = Token("link_open", "a", 1, attrs={"href": address, **title})
    return [opening, _text(label), Token("link_close", "a", -1)]


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
