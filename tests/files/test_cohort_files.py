"""A known cohort, written as each tool exports one, comes back the same."""

import csv
import io
import json
import random
import zipfile
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.documents import write_workbook
from tests.support.mutation import mutated
from xai_core import XaiError, read_responses
from xai_core.files.existing_items import ExistingItems
from xai_core.files.export import as_text, as_written, to_excel
from xai_core.files.intake import intake_of
from xai_core.files.layout import guess_layout
from xai_core.files.sources import read_for_import

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WORDS = (
    """we rang the depot, then I fixed ≥ half "by hand" café; it's 24" wide ✓ 🎉 and left""".split()
)
ASKED = ["Tell us about a late delivery.", "How did you train a new colleague?"]


def known_cohort(seed, questions):
    rng = random.Random(seed)
    return [
        [
            ("I " + " ".join(rng.choices(WORDS, k=rng.randint(9, 200))) + ".", rng.randint(1, 5))
            for _ in range(questions)
        ]
        for _ in range(rng.randint(3, 9))
    ]


def google(cohort, asked):
    header = [
        "Timestamp",
        "Total score",
        *(q + end for q in asked for end in ("", " [Score]", " [Feedback]")),
    ]
    note = "You gave a clear account and could have said more on the result, number"
    return [header] + [
        [
            f"2025/01/{n + 10} 9:00:00 AM GMT",
            "7 / 10",
            *(c for a, s in own for c in (a, f"{s}.00 / 5", f"{note} {n}")),
        ]
        for n, own in enumerate(cohort)
    ]


def microsoft(cohort, asked):
    header = [
        "ID",
        "Start time",
        "Email",
        "Total points",
        *(lead + q for q in asked for lead in ("", "Points - ", "Feedback - ")),
    ]
    return [header] + [
        [n + 1, "1/2/25 9:00", "anonymous", 7, *(c for a, s in own for c in (a, s, ""))]
        for n, own in enumerate(cohort)
    ]


def canvas(cohort, asked):
    pairs = (c for n, q in enumerate(["Pick a site", *asked]) for c in (f"90{n}: {q}", "5.0"))
    return [["name", "id", "attempt", *pairs, "n correct", "n incorrect", "score"]] + [
        [f"Student {n}", 50 + n, 1, "North", "0.0", *(c for pair in own for c in pair), 1, 0, 9]
        for n, own in enumerate(cohort)
    ]


def moodle(cohort, asked):
    header = [f"{part} {n + 1}" for n in range(len(asked)) for part in ("Question", "Response")]
    return [["Last name", "First name", "State", "Grade/10.00", *header]] + [
        [
            "Learner",
            n,
            "Finished",
            own[0][1],
            *(c for q, (a, _) in zip(asked, own, strict=True) for c in (q, a)),
        ]
        for n, own in enumerate(cohort)
    ]


def qualtrics(cohort, asked):
    codes = [f"Q{n + 1}" for n in range(len(asked))]
    return [
        ["Status", "ResponseId", *codes],
        ["Response Type", "Response ID", *asked],
        [json.dumps({"ImportId": name}) for name in ("status", "_recordId", *codes)],
        ["1", "R_preview", *["a try of the box by the author of this survey"] * len(asked)],
        ["0", "R_silent", *["-99"] * len(asked)],
        *(["0", f"R_{n}", *(a for a, _ in own)] for n, own in enumerate(cohort)),
    ]


def headless(cohort, asked):
    return [[f"S{n:03}", *(a for a, _ in own), own[0][1]] for n, own in enumerate(cohort)]


TOOLS = [google, microsoft, canvas, moodle, qualtrics, headless]
KINDS = ["utf-8.csv", "utf-16.tsv", "zip", "xlsx"]


def written(folder, rows, kind):
    path, text = folder / f"export.{kind}", io.StringIO()
    if kind == "xlsx":
        return write_workbook(path, Sheet1=rows)
    csv.writer(text, delimiter="\t" if kind.endswith("tsv") else ",").writerows(rows)
    if kind == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("Survey.csv", text.getvalue())
            archive.writestr("__MACOSX/._Survey.csv", b"\0")
    else:
        path.write_bytes(text.getvalue().encode(kind.split(".")[0]))
    return path


def intake(path):
    table = read_for_import(path)
    return intake_of(table, guess_layout(table, ExistingItems(), {}))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tool", TOOLS)
def test_every_export_reads_back(tmp_path, tool, kind):
    for seed in range(2 if kind == "xlsx" else 6):
        asked = ASKED[: 1 + seed % 2]
        cohort = known_cohort(seed, len(asked))
        path = written(tmp_path, tool(cohort, asked), kind)
        read = intake(path)
        assert [a.text[0].text for a in read.answers] == [a for own in cohort for a, _ in own]
        assert len({a.item for a in read.answers}) == len(asked) and not read.problems
        scores = {(r.candidate, r.item): r.score for r in read.ratings}
        if tool in (google, microsoft, canvas) or (tool is moodle and len(asked) == 1):
            assert [scores[a[:2]] for a in read.answers] == [s for own in cohort for _, s in own]
            assert len(read.ratings) == len(read.answers)
        else:
            assert not scores
        if len(asked) == 1:
            assert list(read_responses(path).response) == [own[0][0] for own in cohort]


@pytest.mark.parametrize("tool", TOOLS)
def test_a_damaged_export_is_read_or_refused(tmp_path, tool):
    rows = tool([[("I fixed it with the depot that same day.", 3)] * 2] * 2, ASKED)
    for kind in ("utf-8.csv", "zip"):
        path = written(tmp_path, rows, kind)
        whole = path.read_bytes()
        for seed in range(50):
            path.write_bytes(mutated(whole, seed))
            with suppress(XaiError):
                assert all(answer.item for answer in intake(path).answers)


def answers(folder, text, name="a.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return list(read_responses(folder / name).response)


@pytest.mark.parametrize("closing", ['It was 24" wide.', 'It was 24"', "It never closed."])
@pytest.mark.parametrize("separator", ",\t")
def test_a_stray_quotation_mark_loses_no_row(tmp_path, separator, closing):
    typed = ["First.", '"Check twice is my rule.', "Third.", closing, '"Quoted" it began.']
    rows = [f"{n}{separator}{text}" for n, text in enumerate(typed)]
    with pytest.warns(UserWarning, match="row 3"):
        assert answers(tmp_path, "\n".join([f"id{separator}response", *rows])) == typed


def test_a_quoted_answer_of_several_lines_is_one(tmp_path):
    assert answers(tmp_path, 'id,response\n1,"Hello\nwell, no\n"\n2,b') == [
        "Hello\nwell, no\n",
        "b",
    ]


@pytest.mark.parametrize("sign", "≥✓é€→")
def test_short_utf_8(tmp_path, sign):
    assert answers(tmp_path, f"response\n{sign}") == [sign]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("At first, I waited a day.\nThen, at noon, I rang.\nSo, we shipped it.", 3),
        ("I rang the depot and they\nsent it again.\n\nI wrote to the buyer.\n", 2),
        ("What went wrong that day?\nI rang the depot twice.\nI wrote to the buyer.", 2),
    ],
)
def test_a_plain_list(tmp_path, text, count):
    read = answers(tmp_path, text, "a.txt")
    assert len(read) == count and " ".join(text.split()).endswith(" ".join(" ".join(read).split()))


def test_scores_out_of_different_totals_are_not_pooled(tmp_path):
    (tmp_path / "a.csv").write_text("id,response,score\n1,a,4 / 5\n2,b,8/10\n3,c,2 out of 5")
    read = intake(tmp_path / "a.csv")
    assert [r.score for r in read.ratings] == [4, 2] and "out of 10" in read.problems[0].what


def test_half_an_emoji_is_replaced(tmp_path):
    assert answers(tmp_path, '{"response": "Good \\ud83d"}', "a.jsonl") == ["Good \ufffd"]


@given(st.text("'=+-@a1 ", max_size=5))
def test_the_guard_against_formulas_comes_off_again(cell):
    guarded = as_text(cell)
    assert as_written(guarded) == cell
    assert guarded[:1] not in ("=", "+", "-", "@") or float(guarded) < 0


def test_a_long_text_goes_on_in_further_cells():
    long = "word 🎉 " * 7000
    book = to_excel({"t": pd.DataFrame({"text": [long, "short"], "n": [1, 2]})})
    read = pd.read_excel(io.BytesIO(book)).fillna("")
    assert read.filter(like="text").sum(axis=1).tolist() == [long, "short"]
    assert read.n.tolist() == [1, 2]
