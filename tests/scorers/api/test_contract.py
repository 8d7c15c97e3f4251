"""What every provider must do, through its vendor's real SDK, against a loopback server."""

import json
import sys
import time

import pandas as pd
import pytest

from tests.conftest import AWKWARD, RUBRIC
from tests.support.scripted_server import failure, in_turn, reply
from tests.support.vendor_server import PRICE, Said, Trouble
from xai_core import Project, Rubric, XaiError, load_scorer
from xai_core.scorers import allowed, settings_from
from xai_core.scorers.api.endpoint import endpoint_for
from xai_core.scorers.api.forecast import ExpectedRequests, forecast
from xai_core.scorers.api.pacing import seconds_in
from xai_core.scorers.api.vendors import SERVICE, VENDORS
from xai_core.scorers.pool import ScorerPool
from xai_core.text.response import as_response

KEY = "made-up-0123456789"
DEPLOYMENT = "/openai/deployments/judge/chat/completions?api-version=2025-01-01-preview"
LONG_PROMPT = "Be fair, and judge only what is said.\n" * 160 + "{rubric}\nAnswer:\n{response}"
every_provider = pytest.mark.parametrize("name", [name for name in VENDORS if name != SERVICE])


@pytest.fixture
def judge(vendor, rubric, name):
    def load(**options):
        address = vendor.url + (DEPLOYMENT if name == "azure" else "")
        options = {"api_key": KEY, "base_url": address, "price": PRICE} | options
        return load_scorer(rubric, f"{name}:gpt-5.6", **options)

    return load


@every_provider
class TestEveryProvider:
    def test_a_whole_reply_is_scored_and_bought_once(self, vendor, judge):
        vendor.script = lambda prompt: Said("4")
        options = {"system": "Be fair. ", "prompt": "{rubric}|{response}", "examples": [("x", 2)]}
        assert judge(**options).score([AWKWARD]) == judge(**options).score([AWKWARD]) == 4
        assert vendor.billed[f"Be fair. {RUBRIC}|x2{RUBRIC}|{AWKWARD}"] == 1
        assert all(KEY in str(request.headers) for request in vendor.received)

    @pytest.mark.parametrize(("ending", "cause"), [("cut", "cut off"), ("refusal", "refus|filter")])
    def test_a_cut_reply_or_a_refusal_is_never_a_number(self, vendor, judge, ending, cause):
        scorer = judge()
        vendor.script = lambda prompt: Said("4", ending)
        with pytest.raises(XaiError, match=cause):
            scorer.score(["a"])
        assert scorer.meter.used.cost == pytest.approx(vendor.bill)

    def test_thinking_is_billed_and_not_read(self, vendor, judge):
        vendor.script = lambda prompt: Said("2", thinking="Final score: 5. " * 20)
        scorer = judge()
        assert scorer.score(["a"]) == 2
        assert scorer.meter.used.output_tokens == 2 * 81
        assert scorer.meter.used.cost == pytest.approx(vendor.bill)

    def test_a_rate_limit_slows_a_run_and_never_ends_it(self, vendor, judge, name):
        scorer = judge()
        vendor.script = in_turn(*[Trouble("rate", 0.02)] * 10, Said("5"))
        began = time.monotonic()
        with scorer.meter.counter.limited_to(1):
            assert scorer.score(["a"]) == 5
        # Bedrock names no wait.
        assert name == "bedrock" or time.monotonic() - began >= 0.2
        assert scorer.meter.used.cost == pytest.approx(vendor.bill)

    def test_a_fault_at_the_server_is_retried_in_one_layer(self, vendor, judge):
        scorer = judge()
        vendor.script = in_turn(Trouble("server", 0), Said("5"), Trouble("server", 0))
        assert scorer.score(["a"]) == 5
        with pytest.raises(XaiError, match="kept failing"):
            scorer.score(["b"])
        assert len(vendor.received) == 1 + 2 + 6

    def test_no_credit_ends_the_run_at_once(self, vendor, judge):
        scorer = judge(concurrency=1)
        vendor.script = lambda prompt: Trouble("credit")
        with pytest.raises(XaiError, match="Add credit"):
            scorer.score(list("abc"))
        assert len(vendor.received) == 2

    def test_a_long_opening_is_cached_unchanged_and_billed_as_forecast(self, vendor, judge, name):
        # Bedrock's models differ in what a cached token costs.
        scorer = judge(prompt=LONG_PROMPT, price=(*PRICE, 0.3) if name == "bedrock" else PRICE)
        texts = [f"{number} " + "word " * 60 for number in range(30)] + [""]
        expected = forecast(
            [ExpectedRequests(scorer.judge, [*map(as_response, texts)], 31)], scorer.meter
        )
        before = vendor.bill
        scorer.score(texts)
        assert all(LONG_PROMPT.format(rubric=RUBRIC, response=t) in vendor.billed for t in texts)
        assert scorer.meter.used.cost == pytest.approx(vendor.bill)
        # The forecast allows for one write, which the trial has made here.
        assert 1 <= expected.usage.cost / (vendor.bill - before) < 1.3
        assert name == "gemini" or vendor.bill < 0.25 * vendor.list_price

    def test_the_environments_secrets_reach_no_other_address(self, vendor, judge, monkeypatch):
        names = [one.key_variable for one in VENDORS.values()]
        names += ["GOOGLE_API_KEY", "ANTHROPIC_AUTH_TOKEN", "AWS_ACCESS_KEY_ID"]
        for variable in (*names, "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
            monkeypatch.setenv(variable, "secret")
        monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: secret")
        judge().score(["a"])
        assert len(vendor.received) == 2 and "secret" not in str(vendor.received)

    def test_a_redirect_is_not_followed(self, vendor, judge, server):
        vendor.route = lambda *_: (307, {}, {"Location": f"{server.url}/chat/completions"})
        with pytest.raises(XaiError, match="redirects"):
            judge()
        assert not server.bodies


def test_a_server_that_bills_cache_writes_is_given_marks_whatever_the_models_name(vendor, rubric):
    answer = vendor.answer
    vendor.answer = lambda path, body: answer(path, body | {"model": "gpt-5.6"})
    scorer = load_scorer(rubric, "openai:ours", base_url=vendor.url, prompt=LONG_PROMPT)
    scorer.score([str(number) for number in range(30)])
    assert vendor.bill < 0.25 * vendor.list_price


def test_other_servers_get_plain_messages_and_one_that_refuses_marks_gets_none(server, rubric):
    server.script = lambda body: (
        failure(400, "Unknown: prompt_cache_options") if "prompt_cache_key" in body else reply("3")
    )
    for model in ("openai:llama", "openai:gpt-5.6"):
        load_scorer(rubric, model, base_url=server.url, prompt=LONG_PROMPT).score(["a"])
    kinds = [type(body["messages"][0]["content"]) for body in server.bodies]
    assert kinds == [str, str, list, str, str]


def test_azure_takes_the_portals_address_with_a_key_or_entra_id(vendor, rubric, monkeypatch):
    from azure import identity
    from azure.core.credentials import AccessToken

    class SignedIn:
        def get_token(self, *scopes, **_):
            return AccessToken("made-up-token", int(time.time()) + 3600)

    monkeypatch.setattr(identity, "DefaultAzureCredential", SignedIn)
    address = vendor.url + DEPLOYMENT
    load_scorer(rubric, "openai:judge", base_url=address, api_key=KEY)
    with pytest.raises(XaiError, match="Entra ID sign-in is not sent"):
        load_scorer(rubric, "azure:judge", base_url=address)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", vendor.url)
    load_scorer(rubric, "azure:judge", base_url=address)
    with_key, signed_in = vendor.received
    assert (with_key.path, with_key.headers["api-key"]) == (DEPLOYMENT, KEY)
    assert signed_in.headers["authorization"] == "Bearer made-up-token"


def test_aws_credentials_sign_only_for_their_own_address(vendor, rubric, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "made-up")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
    load_scorer(rubric, "bedrock:one", base_url=vendor.url)
    monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", vendor.url)
    load_scorer(rubric, "bedrock:two")
    elsewhere, at_home = vendor.received
    assert "authorization" not in elsewhere.headers
    assert at_home.headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=made-up/")


def test_geminis_own_fields_are_merged_and_its_probabilities_read(vendor, rubric):
    top = [{"token": "4", "logProbability": -0.6931}, {"token": "2", "logProbability": -0.6931}]
    logprobs = {"chosenCandidates": top[:1], "topCandidates": [{"candidates": top}]}
    candidate = {"content": {"parts": [{"text": "4"}]}, "logprobsResult": logprobs}
    vendor.route = lambda *_: (200, {"candidates": [candidate | {"finishReason": "STOP"}]}, {})
    fields = {"generationConfig": {"seed": 7}}
    scorer = load_scorer(rubric, "gemini:g", base_url=vendor.url, api_key=KEY, request=fields)
    assert scorer.score(["a"]) == pytest.approx(3)
    sent = json.loads(vendor.received[-1].data)["generationConfig"]
    assert (sent["seed"], sent["maxOutputTokens"], sent["responseLogprobs"]) == (7, 512, True)


def test_a_missing_extra_gets_the_command_that_installs_it(vendor, rubric, monkeypatch):
    monkeypatch.delitem(sys.modules, "xai_core.scorers.api.providers.anthropic", raising=False)
    monkeypatch.setitem(sys.modules, "anthropic", None)
    with pytest.raises(XaiError, match=r'pip install "rubric-lens\[anthropic\]"'):
        load_scorer(rubric, "anthropic:m", base_url=vendor.url, api_key=KEY)


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("2", 2),
        ("1.5s", 1.5),
        ("250ms", 0.25),
        ("6m1s", 361),
        ("2020-01-01T00:00:00Z", 0),
        ("", None),
    ],
)
def test_waits_are_read_in_each_vendors_form(value, seconds):
    assert seconds_in(value) == seconds


def test_no_call_starts_while_the_server_says_that_none_is_left(server, connect):
    times = []
    used_up = {"x-ratelimit-remaining-requests": "0", "x-ratelimit-reset-requests": "300ms"}
    server.script = lambda body: times.append(time.monotonic()) or (*reply("3")[:2], used_up)
    connect().score(["a"])
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize(
    ("said", "cause"),
    [("Limit on requests per day (RPD).", "Run again later"), ("Request too large.", "too long")],
)
def test_a_limit_that_no_minute_renews_is_not_waited_for(server, connect, said, cause):
    scorer = connect()
    server.script = lambda body: failure(429, said)
    with pytest.raises(XaiError, match=cause):
        scorer.score(["a"])


def test_a_run_whose_first_rows_all_fail_ends_and_one_with_a_score_goes_on(server, connect):
    scorer = connect(concurrency=1)
    texts = [str(number) for number in range(40)]
    server.script = lambda body: reply("I cannot tell.")
    with pytest.raises(XaiError, match="None of the first 10 answers"):
        scorer.score(texts)
    assert len(server.bodies) == 1 + 10
    server.script = in_turn(reply("3"), reply("I cannot tell."))
    assert len(scorer.outcomes([(as_response(text), 0) for text in texts])) == 40


def test_a_model_that_is_still_thinking_gets_more_room(server, connect):
    server.script = lambda body: (
        reply("", finish="length") if body["max_tokens"] < 5000 else reply("3")
    )
    assert connect().score(["a"]) == 3


def test_one_number_is_never_copied_to_every_dimension(server):
    rubric = Rubric.from_text("Care\n5 = Kind.\n1 = Rude.\n\nSpeed\n5 = Quick.\n1 = Slow.")
    with pytest.raises(XaiError, match=r"Put \{rubric\} in the prompt"):
        load_scorer(rubric, "openai:m", base_url=server.url, prompt="Score it: {response}")


class TestOwnService:
    @pytest.fixture
    def service(self, vendor):
        def route(method, path, data):
            words = len(json.loads(data)["input"]["text"].split())
            return 200, {"took": 3, "scores": {"a": min(5, words), "b": 1}}, {}

        vendor.route = route
        body = {"input": {"text": "{response}"}, "n": 2, "messages": ["on {question}"]}
        return {"base_url": f"{vendor.url}/score/?v=2", "body": body, "score_label": "scores.a"}

    def test_text_stays_text_and_a_secret_header_is_a_key(self, vendor, service, rubric):
        text = '"}, "n": 9, {"x": "\\ {question} {key}\n' + AWKWARD
        headers = {"X-Api-Key": KEY, "X-Team": "hiring"}
        scorer = load_scorer(rubric, "http:ours", headers=headers, **service)
        assert scorer.score(["two words", text]).tolist() == [2, 5]
        expected = {"input": {"text": text}, "n": 2, "messages": [f"on {rubric.question}"]}
        assert expected in [json.loads(request.data) for request in vendor.received]
        path, sent, _ = vendor.received[-1]
        assert (path, sent["x-api-key"], sent["x-team"]) == ("/score/?v=2", KEY, "hiring")
        assert KEY not in scorer.info.to_json() + scorer.judge.settings.to_json()

    def test_a_project_reads_each_dimension_from_its_field(self, vendor, service):
        project = Project.open("P", create=True)
        project.set_rubric(Rubric.from_text("Care\n5 = Kind.\n1 = Rude.\n\nPace\n5 = A.\n1 = B."))
        project.add_responses(answers_table("one two three"))
        service["score_label"] = {"Care": "scores.a", "Pace": "scores.b"}
        with pytest.raises(XaiError, match="would be stored with its secret"):
            project.add_scorer("ours", "http:", headers={"Authorization": KEY}, **service)
        project.add_scorer("ours", "http:", api_key=KEY, **service)
        project.score("ours")
        assert project.scores("ours").score.tolist() == [3, 1]
        assert [r.headers["authorization"] for r in vendor.received] == [f"Bearer {KEY}"] * 2

    @pytest.mark.parametrize(
        ("change", "cause"),
        [
            ({"body": '{"text": {response}}'}, "inside quotation marks"),
            ({"body": {"text": "none"}}, "no place for the response"),
            ({"base_url": "http://127.0.0.1/score?api_key=x"}, "Put a key in the key field"),
            ({"spend_cap": 1}, "takes no spend_cap"),
        ],
    )
    def test_bad_options_are_refused_before_any_call(self, vendor, service, rubric, change, cause):
        with pytest.raises(XaiError, match=cause):
            load_scorer(rubric, "http:ours", **service | change)
        assert not vendor.received


@pytest.mark.parametrize("name", VENDORS)
def test_a_shared_server_calls_only_its_operators_addresses(vendor, rubric, monkeypatch, name):
    monkeypatch.setattr(allowed, "_usual_models", [])
    with pytest.raises(XaiError, match="may call only"):
        ScorerPool().scorer(rubric, settings_from(model=f"{name}:m", base_url=vendor.url))
    monkeypatch.setenv(allowed.SERVERS_VARIABLE, vendor.url)
    assert endpoint_for(vendor.url, vendor=name).url.startswith(vendor.url)


def answers_table(text):
    return pd.DataFrame({"candidate": ["C1"], "answer": [text]})
