import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dashboard.widgets.display import plain


@pytest.mark.parametrize("label", ["Rater 1 (Q2), part 3.", "What's next? Follow-up!"])
def test_an_ordinary_label_gets_no_backslash(label):
    assert plain(label) == label


@given(st.text("ab1 .)*_`[]()<>#-+!&;~|\\$:", min_size=1).map(str.strip).filter(bool))
def test_any_text_is_shown_as_typed(text):
    opening, line, _ = MarkdownIt("commonmark").enable("strikethrough").parse(plain(text))
    assert opening.type == "paragraph_open" and {own.type for own in line.children} == {"text"}
    assert "".join(own.content for own in line.children).replace("\u2060", "") == text
