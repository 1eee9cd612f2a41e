import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpm_tasks._util.text import decode

WESTERN = "äöüßéèçñãøÅÉ€°²½“” "
ELSEWHERE = "办公室事務所사무실офисłź"


@pytest.mark.parametrize(
    ("encoding", "letters"),
    [
        ("cp1252", WESTERN),
        *((each, WESTERN + ELSEWHERE) for each in ("utf-8", "utf-8-sig", "utf-16")),
    ],
)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.data())
def test_typed_words_come_back_as_typed(encoding, letters, data):
    # Two accents side by side can be one letter of UTF-8, so there is a plain letter between.
    word = "r".join(data.draw(st.lists(st.sampled_from(letters), min_size=1, max_size=4)))
    for text in (word, f'[offices."{word}"]\n', f"note,lux\r\n{word},1\r\n"):
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("研究室", "cp932"), ("光強度", "cp932"), ("élèves", "cp1252"), ("“x”", "cp1252")],
)
def test_bytes_that_fit_both_code_pages_are_told_apart(word, encoding):
    assert decode(f"{word},1".encode(encoding)) == f"{word},1"
