import pytest

from xai_core import XaiError
from xai_core.projects import passphrase


def test_wrong_passphrases_shut_the_gate_even_to_the_right_one():
    passphrase.set_passphrase("three plain words")
    gate = passphrase.PassphraseGate()
    assert passphrase.is_valid_pass(gate.enter("three plain words"))
    for _ in range(3):
        with pytest.raises(XaiError, match="not the passphrase"):
            gate.enter("a guess")
    with pytest.raises(XaiError, match="Too many wrong tries"):
        gate.enter("three plain words")


def test_a_pass_ends_with_its_time_or_a_new_passphrase(monkeypatch):
    passphrase.set_passphrase("three plain words")
    held = passphrase.new_pass()
    assert not any(map(passphrase.is_valid_pass, ["", "é", "9" + held]))
    passphrase.set_passphrase("four other plain words")
    assert not passphrase.is_valid_pass(held)
    monkeypatch.setattr(passphrase, "PASS_SECONDS", -1)
    assert not passphrase.is_valid_pass(passphrase.new_pass())
