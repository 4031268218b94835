"""What the API's routes share: text that a database can hold, and how a list is cut into pages."""

from typing import Any

from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination

NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot store one.


def without_defaults(schema: dict[str, Any]) -> None:
    """For the body of a PATCH. A generated client would send the defaults, and so reset every setting."""
    for field in schema["properties"].values():
        field.pop("default", None)


class Pages(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=500)
        offset: int = Field(0, ge=0, le=10**9)
