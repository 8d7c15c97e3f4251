import pickle

from tests.support.scripted_server import ScriptedServer
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.settings import ScorerSettings


def test_users_share_a_local_scorer(tiny, rubric):
    settings = ScorerSettings(model=tiny("t5"))
    assert ScorerPool().scorer(rubric, settings) is ScorerPool().scorer(rubric, settings)


def test_a_key_and_its_bill_stay_with_their_user(rubric):
    with ScriptedServer() as server:
        settings = ScorerSettings(model="openai:any", base_url=server.url)
        mine, theirs = ScorerPool(), ScorerPool()
        mine.keys[server.url] = "sk-mine"
        mine.scorer(rubric, settings).score(["One."])
        spent = mine.meter.used.requests
        theirs.scorer(rubric, settings).score(["Two."])
    assert server.keys == ["sk-mine"] * spent + ["none"]
    assert (mine.meter.used.requests, theirs.meter.used.requests) == (spent, 1)
    assert b"sk-mine" not in pickle.dumps(mine)
