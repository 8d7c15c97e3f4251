"""A file in an older encoding is read as its owner says, and never by a guess."""

import zipfile

import pytest

from xai_core import Project, XaiError, read_responses
from xai_core.cli.flags import ScorerFlags
from xai_core.cli.scorer_choice import choose_scorer
from xai_core.files.existing_items import ExistingItems
from xai_core.files.incoming import ImportChoices, Incoming
from xai_core.files.older_encodings import NotUtf8
from xai_core.text.response import joined

FRENCH = "I ran the café, and it’s naïve to say more."


def saved(path, answer, encoding, key="1"):
    path.write_bytes(f'id,response\r\n{key},"{answer}"\r\n'.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("answer", "encoding", "shown"),
    [
        (FRENCH, "windows-1252", "café … it’s … naïve"),
        (FRENCH, "macintosh", "café … it’s … naïve"),
        ("上司に相談しました。", "cp932", "上司に相談しました。"),
        ("Я позвонил клиенту", "windows-1251", "Я … позвонил … клиенту"),
    ],
)
def test_only_the_right_encoding_shows_the_words(tmp_path, answer, encoding, shown):
    path = saved(tmp_path / "a.csv", answer, encoding)
    with pytest.raises(NotUtf8, match="--encoding") as refusal:
        read_responses(path)
    assert [name for name, words in refusal.value.samples.items() if words == shown] == [encoding]
    assert list(read_responses(path, encoding=encoding).response) == [answer]


def test_no_sample_hides_that_a_file_is_damaged_utf8(tmp_path):
    (tmp_path / "a.csv").write_bytes("id,response\n1,The café\n2,It".encode() + b"\x92s shut")
    with pytest.raises(NotUtf8) as refusal:
        read_responses(tmp_path / "a.csv")
    assert refusal.value.samples["windows-1252"] == "cafÃ© … It’s"


def test_an_encoding_reaches_into_a_zip_and_leaves_utf8_alone(tmp_path):
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.write(saved(tmp_path / "a.csv", FRENCH, "windows-1252"), "a.csv")
    files = [tmp_path / "old.zip", saved(tmp_path / "b.csv", FRENCH, "utf-8", key="2")]
    assert (
        "2 new answers"
        in Project.open("Café", create=True).add_responses(files, encoding="windows-1252").summary
    )
    intake = Incoming.read(files, ImportChoices(encoding="windows-1252"), ExistingItems()).intake
    assert [joined(answer.text) for answer in intake.answers] == [FRENCH, FRENCH]


@pytest.mark.parametrize(("encoding", "cause"), [("excel", "no encoding"), ("ascii", "not in the")])
def test_an_unfit_encoding_is_named(tmp_path, encoding, cause):
    with pytest.raises(XaiError, match=cause):
        read_responses(saved(tmp_path / "a.csv", FRENCH, "windows-1252"), encoding=encoding)


def test_a_commands_rubric_and_prompt_are_read_in_the_encoding_given(tmp_path):
    rubric = tmp_path / "rubric.txt"
    rubric.write_bytes("2 = Runs the café well.\n1 = Does not.".encode("windows-1252"))
    prompt = tmp_path / "prompt.txt"
    prompt.write_bytes("Évaluez {response} selon {rubric}".encode("windows-1252"))
    flags = ScorerFlags(rubric=rubric, prompt=prompt, model="openai:judge")
    with pytest.raises(XaiError, match="not saved as UTF-8"):
        choose_scorer(flags)
    chosen = choose_scorer(flags, "windows-1252")
    assert "café" in chosen.rubric.source and chosen.settings.prompt.startswith("Évaluez")
