"""Each compatible server's oddities, imitated on loopback."""

import math

import pytest

from tests.support.scripted_server import asked, failure, in_turn, reply
from xai_core import XaiError
from xai_core.scorers.api.endpoint import endpoint_for
from xai_core.scorers.api.forecast import ExpectedRequests, forecast
from xai_core.text.response import as_response


def with_choice(**changes):
    status, body, headers = reply("3")
    return status, body | {"choices": [body["choices"][0] | changes]}, headers


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"prompt_tokens": 100, "completion_tokens": 2, "total_tokens": 400}, (100, 300)),
        ({"prompt_tokens": 100, "completion_tokens": None, "total_tokens": 130}, (100, 30)),
        ({"completion_tokens": 2, "total_tokens": 50}, (48, 2)),
        ({"prompt_tokens": 100}, (100, 512)),
    ],
)
def test_thinking_is_billed_and_what_is_not_counted_is_taken_at_its_most(
    server, connect, usage, tokens
):
    scorer = connect(price=(1e6, 2e6))
    server.script, before = lambda body: reply("3", usage=usage), scorer.meter.used.cost
    assert scorer.score(["a"]) == 3
    assert scorer.meter.used.cost - before == tokens[0] + 2 * tokens[1]


@pytest.mark.parametrize(
    ("details", "price", "cost"),
    [
        ({"cache_write_tokens": 80}, (1e6, 0), 20 + 80 * 1.25),
        ({"cached_tokens": 60, "cache_write_tokens": 20}, (1e6, 0, 1e5), 20 + 6 + 25),
        ({"cached_tokens": 60, "cache_write_tokens": None}, (1e6, 0), 100),
        ({"cached_tokens": 900}, (1e6, 0, 1e5), 10),
    ],
)
def test_the_servers_cache_is_billed_at_its_own_rates(server, connect, details, price, cost):
    usage = {"prompt_tokens": 100, "completion_tokens": 2, "prompt_tokens_details": details}
    server.script = lambda body: reply("3", usage=usage)
    assert connect(price=price).meter.used.cost == pytest.approx(cost)


def test_cache_writes_are_forecast_and_cannot_pass_the_cap(server, connect):
    def tokens_in(body):
        return len(asked(body).encode())

    def script(body):
        counts = {"prompt_tokens": tokens_in(body), "completion_tokens": 1}
        details = {"cache_write_tokens": tokens_in(body)}
        return reply("3", usage=counts | {"prompt_tokens_details": details})

    server.script = script
    texts = [f"{number} " + "x" * 4000 for number in range(10)]
    scorer = connect(price=(100, 0), spend_cap=2.2)
    expected = forecast([ExpectedRequests(scorer.judge, [as_response(texts[0])], 1)], scorer.meter)
    with pytest.raises(XaiError, match="spending cap"):
        scorer.score(texts)
    bills = [1.25 * tokens_in(body) * 100 / 1e6 for body in server.bodies]
    assert expected.usage.cost == pytest.approx(bills[-1], rel=0.01)
    assert 1.5 < sum(bills) <= 2.2


@pytest.mark.parametrize(
    "ending",
    [
        *({"finish_reason": reason} for reason in ("insufficient_system_resource", "abort")),
        *({"finish_reason": reason} for reason in ("model_length", "MAX_TOKENS", "unheard_of")),
        {"finish_reason": "stop", "native_finish_reason": "model_length"},
    ],
)
def test_the_start_of_a_number_is_never_scored(server, connect, ending):
    scorer = connect(scale=(0, 100))
    server.script = lambda body: with_choice(message={"content": "8"}, **ending)
    with pytest.raises(XaiError, match=r"cut off|broke off"):
        scorer.score(["a"])
    server.script = lambda body: reply("85")
    assert scorer.score(["a"]) == 85


@pytest.mark.parametrize("reason", ["stop", "STOP", "eos", "end_turn", "tool_calls", None])
def test_a_whole_reply_is_scored(server, connect, reason):
    server.script = lambda body: reply("4", finish=reason)
    assert connect().score(["a"]) == 4


def test_a_reply_that_fills_its_limit_and_gives_no_reason_is_cut(server, connect):
    scorer = connect(max_tokens=2)
    server.script = lambda body: reply("4", finish=None)
    with pytest.raises(XaiError, match="cut off"):
        scorer.score(["a"])


def test_a_run_whose_replies_are_all_cut_off_ends_early(server, connect):
    scorer = connect(concurrency=1)
    server.script = lambda body: reply("Let me think", finish="length")
    with pytest.raises(XaiError, match="8 replies in a row"):
        scorer.score([str(number) for number in range(40)])
    assert len(server.bodies) == 1 + 8


def test_low_credit_is_blamed_on_the_account_and_not_on_each_row(server, connect):
    scorer = connect(concurrency=1)
    server.script = lambda body: failure(400, "Your credit balance is too low to access the API.")
    with pytest.raises(XaiError, match="Add credit"):
        scorer.score(list("abc"))
    assert len(server.bodies) == 2


def test_a_server_that_counts_nothing_still_meets_the_cap(server, connect):
    server.script = lambda body: reply("3", usage=None)
    with pytest.raises(XaiError, match="spending cap"):
        connect(price=(0, 1000), spend_cap=2).score(list("abcdef"))
    assert len(server.bodies) == 3


def test_thinking_beyond_the_replys_limit_is_set_aside_for(server, connect):
    server.script = lambda body: reply("3", usage={"prompt_tokens": 100, "total_tokens": 3100})
    with pytest.raises(XaiError, match="spending cap"):
        connect(price=(0, 100), spend_cap=2, max_tokens=10).score(list("abcdefghij"))
    assert 0.3 * len(server.bodies) <= 2 and len(server.bodies) > 3


@pytest.mark.parametrize(
    "message",
    [
        {"content": [{"type": "thinking", "text": "Score: 1"}, {"type": "text", "text": "4"}]},
        {"content": "4", "reasoning_content": "Score: 1"},
        {"content": None, "tool_calls": [{"id": "a", "function": {"arguments": '{"score": 4}'}}]},
    ],
)
def test_content_comes_in_several_shapes(server, connect, message):
    server.script = lambda body: with_choice(message=message)
    assert connect().score(["a"]) == 4


def test_probabilities_are_found_among_reasoning_split_characters_and_end_tokens(server, connect):
    pieces = ["Step", " 1", '{"score":', " 4", ', "why": "', "\\xf0\\x9f", "\\x98\\x80", " 2", '"}']
    others = [
        {"token": " 4", "logprob": math.log(0.75)},
        {"token": " 2", "logprob": math.log(0.25)},
    ]
    tokens = [
        {"token": piece, "top_logprobs": others if piece == " 4" else []}
        for piece in [*pieces, "<|end_of_turn_1|>"]
    ]
    message = {"content": '{"score": 4, "why": "😀 2"}'}
    server.script = lambda body: with_choice(message=message, logprobs={"content": tokens})
    assert connect().score(["a"]) == pytest.approx(3.5)


@pytest.mark.parametrize(
    "broken",
    [
        with_choice(finish_reason="error", error={"code": 502, "message": "Provider went away"}),
        with_choice(finish_reason="error"),
        (200, {"error": {"code": 500, "message": "Provider went away"}}, {}),
    ],
)
def test_a_failure_inside_a_success_is_retried_and_never_read(server, connect, broken):
    scorer = connect()
    server.script = in_turn(broken, reply("5"))
    assert scorer.score(["a"]) == 5
    server.script = in_turn(broken)
    with pytest.raises(XaiError, match="kept failing"):
        scorer.score(["b"])


@pytest.mark.parametrize(("context", "fits", "is_cut"), [(2048, 1550, 1900), (700, 400, 1000)])
def test_a_prompt_that_the_server_cut_gives_no_score(server, connect, context, fits, is_cut):
    def script(body):
        counted = min(context, round(1.2 * len(asked(body).split())))
        return reply("3", usage={"prompt_tokens": counted, "completion_tokens": 1})

    server.script = script
    scorer = connect()
    assert scorer.score(["words " * fits]) == 3
    with pytest.raises(XaiError, match=f"read only {context:,} tokens"):
        scorer.score(["words " * is_cut])


def test_a_count_that_never_changes_is_no_sign_of_a_cut(connect):
    assert connect().score(["words " * 3000]) == 3


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "Filtered by the content management policy.", code="content_filter"),
        failure(400, code="data_inspection_failed"),
        failure(403, "Your input was flagged by moderation."),
        failure(400, "Something else about this input."),
    ],
)
def test_a_rejected_text_fails_its_own_row_only(server, connect, refusal):
    scorer = connect()
    server.script = lambda body: refusal if asked(body).endswith("bad") else reply("3")
    found = scorer.outcomes([(as_response(text), 0) for text in ("a", "bad", "c")])
    assert [isinstance(outcome, XaiError) for outcome in found] == [False, True, False]


def test_a_request_that_is_rejected_for_every_text_ends_the_run(server, connect):
    scorer = connect(concurrency=1)
    server.script = lambda body: failure(400, "seed is no longer supported.")
    with pytest.raises(XaiError, match="no longer supported"):
        scorer.score([str(number) for number in range(100)])
    assert len(server.bodies) == 11


def test_a_long_reply_gets_room_and_one_that_was_cut_is_bought_again(server, connect):
    def script(body):
        needed = 5000 if asked(body).endswith("long") else 700
        used = {"prompt_tokens": 100, "completion_tokens": min(needed, body["max_tokens"])}
        return reply("3", finish="length" if needed > body["max_tokens"] else "stop", usage=used)

    server.script = script
    assert connect().score(["a"]) == 3
    with pytest.raises(XaiError, match="cut off"):
        connect().score(["long"])
    assert connect(max_tokens=6000).score(["a", "long"]).tolist() == [3, 3]
    assert [body["max_tokens"] for body in server.bodies] == [512, *[2048] * 3, 6000, 6000]


@pytest.mark.parametrize("ending", ["com", "us", "cn"])
def test_every_azure_cloud_gets_azures_path(ending):
    assert endpoint_for(f"https://ours.openai.azure.{ending}").url.endswith("/openai/v1")
