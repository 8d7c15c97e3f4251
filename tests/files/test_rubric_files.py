"""A known rubric, written in each shape that is read, comes back the same."""

import csv
import io
import json
import random
import re
from contextlib import suppress

import pytest
import yaml

from tests.support.documents import write_pdf, write_word, write_workbook
from tests.support.mutation import mutated
from xai_core import Rubric, XaiError
from xai_core.files.rubrics import rubric_text
from xai_core.rubric.statements import plan_for

NAMES = ["Planning", "Customer Care", "Safety", "Use of Evidence", "Teamwork"]
VERBS = "Names Weighs Checks Shares Tests Drops Misses Records Revisits".split()
THINGS = ["the risks", "each step, in turn", "two options", "the budget", "what went wrong"]


def known_rubric(seed):
    rng = random.Random(seed)
    low, count = rng.randint(0, 1), rng.randint(3, 6)
    texts = iter(rng.sample([f"{verb} {thing}." for verb in VERBS for thing in THINGS], 20))
    scores = list(range(low, low + count))[:: rng.choice([1, -1])]
    return {name: {n: next(texts) for n in scores} for name in rng.sample(NAMES, rng.randint(2, 3))}


def lines(rubric, heading, level):
    return [
        line
        for name, levels in rubric.items()
        for line in [heading.format(name), *(level.format(*own) for own in levels.items()), ""]
    ]


def across(rubric):
    scores = next(iter(rubric.values()))
    return [["Competency", *map(str, scores)], *([n, *own.values()] for n, own in rubric.items())]


def down(rubric):
    return [["Score", *rubric], *list(map(list, zip(*across(rubric), strict=True)))[1:]]


def long(rubric):
    rows = ([name, str(n), text] for name, own in rubric.items() for n, text in own.items())
    return [["Dimension", "Score", "Description"], *rows]


def in_groups(rubric):
    groups = ["Rating Description", "Rating Points"] * (len(across(rubric)[0]) - 1)
    return [["Criteria Name", *groups, "Owner"]] + [
        [name, *(cell for n, text in own.items() for cell in (text, n)), "HR"]
        for name, own in rubric.items()
    ]


def separated(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def piped(rows):
    return "\n".join(f"| {' | '.join(r)} |" for r in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def listed(rubric):
    return {
        "dimensions": [
            {"name": name, "levels": [{"score": n, "description": t} for n, t in own.items()]}
            for name, own in rubric.items()
        ]
    }


def own_table(levels):
    return [["Score", "Description"], *([str(n), text] for n, text in levels.items())]


SHAPES = {
    "equals.txt": lambda r: "\n".join(lines(r, "{}", "{} = {}")),
    "levels.txt": lambda r: "\r\n".join(lines(r, "Competency: {}", "Level {}: {}")),
    "points.txt": lambda r: "\n".join(lines(r, "{}", "{} points\n{}")),
    "german.txt": lambda r: "\n".join(lines(r, "Kriterium: {}", "Stufe {}: {}")),
    "bullets.md": lambda r: "\n".join(lines(r, "## {}", "- **{}** – {}")),
    "tables.md": lambda r: "\n\n".join(f"### {n}\n\n{piped(own_table(o))}" for n, o in r.items()),
    "across.md": lambda r: piped(across(r)),
    "across.csv": lambda r: separated(across(r), ","),
    "down.csv": lambda r: separated([["Our rubric"], [], *down(r)], ";"),
    "spaced.csv": lambda r: re.sub(r",(?! )", ", ", separated(down(r), ",")),
    "groups.csv": lambda r: separated(in_groups(r), ","),
    "long.tsv": lambda r: separated(long(r), "\t"),
    "listed.json": lambda r: json.dumps(listed(r)),
    "keyed.json": lambda r: json.dumps(r, indent=1),
    "listed.yaml": lambda r: yaml.dump(listed(r), sort_keys=False),
    "keyed.yaml": lambda r: yaml.dump(r, sort_keys=False),
    "across.xlsx": lambda r: {"Rubric": [[], *([None, *row] for row in across(r))]},
    "sheets.xlsx": lambda r: {name: own_table(own) for name, own in r.items()},
    "down.docx": lambda r: [("Scoring guide", "Title"), down(r)],
    "tables.docx": lambda r: [b for n, o in r.items() for b in [(n, "Heading 2"), own_table(o)]],
    "lines.pdf": lambda r: lines(r, "{}", "{} = {}"),
    "across.pdf": lambda r: ["Scoring guide", across(r)],
}


def written(folder, shape, seed):
    path, content = folder / shape, SHAPES[shape](known_rubric(seed))
    if isinstance(content, str):
        path.write_bytes(content.encode())
    elif isinstance(content, dict):
        write_workbook(path, **content)
    else:
        (write_word if shape.endswith("docx") else write_pdf)(path, content)
    return path


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_reads_back(tmp_path, shape):
    for seed in range(8):
        rubric = Rubric.from_text(rubric_text(written(tmp_path, shape, seed)))
        read = {d.name: {own.score: own.descriptor for own in d.levels} for d in rubric.dimensions}
        assert read == known_rubric(seed)
        assert not rubric.notes


@pytest.mark.parametrize("shape", SHAPES)
def test_a_damaged_file_is_read_or_refused(tmp_path, shape):
    path = written(tmp_path, shape, 0)
    whole = path.read_bytes()
    for seed in range(6 if shape.endswith("x") else 60):
        path.write_bytes(mutated(whole, seed))
        with suppress(XaiError):
            rubric = Rubric.from_text(rubric_text(path))
            assert all(d.low < d.high and plan_for(d) for d in rubric.dimensions)


def test_words_own_numbers_are_the_scores(tmp_path):
    levels = ["Does not listen at all.", "Listens to one side.", "Listens to both sides."]
    path = write_word(tmp_path / "a.docx", [(text, "List Number") for text in levels])
    dimension = Rubric.from_text(rubric_text(path)).dimension()
    assert [(own.score, own.descriptor) for own in dimension.levels] == list(enumerate(levels, 1))


def test_a_scan_is_refused(tmp_path):
    with pytest.raises(XaiError, match="holds no text"):
        rubric_text(write_pdf(tmp_path / "a.pdf", []))


@pytest.mark.parametrize("fault", ["\tdescription: Adapts.", "  description: Adapts: at once."])
def test_broken_yaml_is_refused_with_its_line_and_not_read_as_prose(fault):
    with pytest.raises(XaiError, match=r"not valid YAML.*line 5"):
        Rubric.from_text(f"levels:\n- score: 1\n  description: Resists.\n- score: 2\n{fault}")


def test_a_pdf_whose_letters_are_unknown_is_refused(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", ["2 = Checks\tall.", "1 = Checks nothing."])
    with pytest.raises(XaiError, match="Some letters"):
        rubric_text(path)
