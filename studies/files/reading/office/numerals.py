"""A list's number, as letters or Roman numerals."""

_ROMAN = {
    1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl",
    10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i",
}  # fmt: skip


def numeral(number: int, form: str) -> str:
    """`form` is Word's name for it. One that is not known here gives digits."""
    if form == "none":
        return ""
    if form == "decimalZero":
        return f"{number:02}"
    if not 0 < number < 4000 or not form.endswith(("Letter", "Roman")):
        return str(number)
    text = _letters(number) if form.endswith("Letter") else _roman(number)
    return text.upper() if form.startswith("upper") else text


def _letters(number: int) -> str:
    """After z come aa, bb and so on."""
    rounds, place = divmod(number - 1, 26)
    return chr(ord("a") + place) * (rounds + 1)


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text
