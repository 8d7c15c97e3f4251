"""What is said before a run: its calls, and for an API where the text goes and what it costs."""

from collections.abc import Callable, Sequence

import streamlit as st

from dashboard.session.api_access import api_access
from dashboard.session.explain_request import ExplainRequest
from dashboard.widgets.display import errors_shown, plain
from xai_core.attribution import planning
from xai_core.scorers.api.forecast import forecast
from xai_core.scorers.kinds import is_remote
from xai_core.views import wording


def allowance_of(request: ExplainRequest) -> planning.Allowance:
    trial = api_access().trial(request.scorer) if is_remote(request.scorer) else None
    return request.allowance(trial.advised_repeats if trial else 1)


def explaining_calls(request: ExplainRequest) -> int:
    return allowance_of(request).calls


def cleared_to_run(
    requests: Sequence[ExplainRequest],
    calls_of: Callable[[ExplainRequest], int] = explaining_calls,
    key: str = "",
) -> bool:
    """False until each API that would be used has passed its connection test."""
    by_connection: dict[tuple[str | None, str], list[ExplainRequest]] = {}
    for request in requests:
        if is_remote(request.scorer):
            by_connection.setdefault((request.scorer.base_url, request.scorer.model), []).append(
                request
            )
    cleared = [
        _draw_forecast(group, calls_of, f"{key} {name}") for name, group in by_connection.items()
    ]
    return all(cleared)


def _draw_forecast(
    requests: list[ExplainRequest], calls_of: Callable[[ExplainRequest], int], key: str
) -> bool:
    access, first = api_access(), requests[0]
    endpoint = access.pool.endpoint(first.scorer)
    with st.container(border=True):
        where = "on this computer" if endpoint.is_local else "outside this computer"
        if endpoint.url.startswith("http:") and not endpoint.is_local:
            where += ", unencrypted"
        address = f"**{plain(endpoint.url)}**, {where}"
        st.markdown(f":material/send: The response and rubric will be sent to {address}.")
        tip = "Makes one trial call with your prompt and a model-written answer."
        if st.button("Test the connection", key=f"test {key}", help=tip, icon=":material/cable:"):
            with errors_shown(), st.spinner("Testing…"):
                access.test(first.rubric, first.scorer)
        trial = access.trial(first.scorer)
        if trial is None:
            st.caption("The test comes first. It gives the expected tokens, cost and time.")
            return False
        if trial.failure:
            st.warning(plain(f"It answers, but the trial gave no score. {trial.failure}"))
        with errors_shown():
            calls = sum(map(calls_of, requests))
            expected = forecast(
                first.rubric, first.scorer, trial, [r.response for r in requests], calls
            )
            st.markdown(plain(wording.forecast(expected)))
            st.caption(plain(f"Connected, in {trial.seconds:.1f} s. {trial.how_it_is_read}"))
            return True
    return False
