"""What the API's routes share: text that a database can hold, and how a list is cut into pages."""

from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination

NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot store one.


class Pages(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=500)
        offset: int = Field(0, ge=0, le=10**9)
