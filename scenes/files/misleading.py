"""Files that imports and attachments must tell apart alike."""

MISLEADING_TEXTS = [
    "BMW or Audi?",
    "BMW or Citroën?",
    "MZ is which country?",
    "ID3 or C4.5?",
    "OTTO or Zalando?",
    "Why is this \x1b[31mred\x1b[0m?",
    "Why is this \x1b[1mbold\x1b(B\x1b[m?" + " It is a long log." * 50,
    "Is +AGE- a letter?",
    "Is ~{<:Ky2;S{~} Chinese?",
    'Does <meta charset="shift_jis"> change C:\\temp\\~notes?',
    "Café?",
    "😀?",
    "你好?",
]
BINARY_FILES = {
    "zeros": bytes(1000),
    "bitmap": b"BM:\0\0\0\0\0\0\x006\0\0\0(\0\0\0\x01\0\0\0\x01\0\0\0\x01\0\x18" + bytes(29),
    "program": b"MZ\x90\0\x03" + bytes(range(256)),
}
