"""Words that every kind of plan uses."""

NUMBERS = ("one", "two", "three", "four", "five")


def count_people(people: int) -> str:
    return "1 person" if people == 1 else f"{people:,} people"
