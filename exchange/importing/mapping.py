"""A column mapping as scripts write it."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError

from exchange.readers import ReadError
from exchange.readers.columns.mapping import parse_mapping


def column_roles(pairs: Iterable[str]) -> dict[str, str]:
    try:
        return parse_mapping(pairs)
    except ReadError as error:
        raise ValidationError(str(error)) from None
