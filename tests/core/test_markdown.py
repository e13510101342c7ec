import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronos_council.core.blocks import Span
from kronos_council.core.markdown import markdown_blocks
from kronos_council.core.text import printable

PIECES = ["# ", "- ", "1. ", "> ", "```", "~~~", "    ", "| a ", "|---", "|", "**", "*", "`", "_"]
PIECES += [
    "\n",
    "\n\n",
    " ",
    "word",
    "한글",
    "<b>",
    "[x](y)",
    "[x]: y",
    "&lt;",
    "\\",
    "===",
    "\x1b",
]
SAFE = {"heading", "paragraph", "list", "item", "quotation", "table", "row", "cell", "code"}


def every(blocks):
    for block in blocks:
        yield block
        yield from every(block.children)


def letters(text):
    return [letter for letter in text if letter.isalpha()]


def test_the_subset_is_read():
    source = "# Plan\n3. Run `a*b*c`\n   - **now**\n\n> so\n\n| a | b |\n|-|-|\n| 1 | 2 |\n"

    found = [(block.kind, block.text) for block in every(markdown_blocks(source)) if block.text]

    assert found == [
        ("heading", "Plan"),
        ("paragraph", "Run `a*b*c`"),
        ("paragraph", "now"),
        ("paragraph", "so"),
        *(("cell", text) for text in "ab12"),
    ]
    assert markdown_blocks(source)[1].data == {"start": 3}


def test_code_is_kept_as_written():
    code = "if a  <  b:\n\treturn '```'  # **x**\n\n  - y"

    (block,) = markdown_blocks(f"````python\n{code}\n````")

    assert (block.kind, block.text, block.data) == ("code", code, {"language": "python"})


@pytest.mark.parametrize(
    "line",
    [
        "<img src=x onerror=alert(1)> &lt;",
        "See [the docs](https://evil.example) and ![](https://evil.example/a.png)",
        "[docs]: https://evil.example",
        "__init__ and _private_ match \\d+\\.\\*",
        "2*3*4, 2**3**4, *.py and f(*args, **kwargs), g(**more)",
    ],
)
def test_all_else_stays_as_written(line):
    assert [block.spans for block in markdown_blocks(line)] == [(Span(line),)]


def test_bold_may_hold_code_and_end_before_a_korean_particle():
    (block,) = markdown_blocks("**`a**b`(RDS)**를 *꼭* ``x ` y``")

    assert block.spans == (
        Span("a**b", code=True, bold=True),
        Span("(RDS)", bold=True),
        Span("를 "),
        Span("꼭", italic=True),
        Span(" "),
        Span("x ` y", code=True),
    )


@pytest.mark.parametrize("source", ["> " * 50 + "deep", "| a |\n|-|\n| x || lost |"])
def test_what_the_parser_would_drop_is_shown_as_written(source):
    assert [(block.kind, block.text) for block in markdown_blocks(source)] == [("code", source)]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_word_is_lost_and_no_label_is_made(source):
    blocks = list(every(markdown_blocks(source)))

    shown = "".join(block.data.get("language", "") + block.text for block in blocks)
    assert letters(shown) == letters(printable(source))
    assert {block.kind for block in blocks} <= SAFE
    assert not any(block.lead or "\x1b" in block.text for block in blocks)
