"""The only tags, attributes and addresses that a rendered answer may hold."""

from html import escape

import nh3

_HTML_TAGS = "a b blockquote br code div em h3 h4 h5 h6 hr i li ol p pre s span strong table tbody td th thead tr ul"
_MATHML_TAGS = (
    "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt mstyle "
    "msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_MATHML_ATTRIBUTES = (
    "accent accentunder depth display displaystyle form height largeop linethickness lspace mathvariant maxsize "
    "minsize movablelimits notation rspace scriptlevel stretchy symmetric width"
)
_ATTRIBUTES = {
    "*": {"class", "dir"},
    "a": {"href", "title"},
    "ol": {"start"},
    "li": {"value", "data-marker"},
    "td": {"colspan"},
    "div": {"tabindex"},
    "pre": {"tabindex"},
    "span": {"tabindex"},
    **{tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML_TAGS.split()},
}
_CLEANER = nh3.Cleaner(
    tags={*_HTML_TAGS.split(), *_MATHML_TAGS.split()},
    attributes=_ATTRIBUTES,
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def sanitise(html: str) -> str:
    return _CLEANER.clean(html)


def is_allowed_address(address: str) -> bool:
    """Whether a link would keep this address. One that would not is better left as text."""
    return "href=" in sanitise(f'<a href="{escape(address)}"></a>')
