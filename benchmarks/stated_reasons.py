"""How often check_rationale sorts planted quotations right, by the judge's noise."""

import os
import tempfile

import numpy as np

from tests.support.quoting_judge import PROMPT, QuotingJudge, planted, sorted_right
from tests.support.scripted_server import ScriptedServer
from xai_core import Rubric, check_rationale, load_scorer

SEEDS = range(100, 120)


def main() -> None:
    rubric = Rubric.from_text("5 = Keeps everyone informed.\n1 = Tells nobody.")
    for noise in (0, 0.3, 0.5):
        right, calls = [], 0
        for case in map(planted, SEEDS):
            with (
                tempfile.TemporaryDirectory() as home,
                ScriptedServer(QuotingJudge([case], noise)) as server,
            ):
                os.environ["RUBRIC_LENS_HOME"] = home
                scorer = load_scorer(rubric, "openai:j", base_url=server.url, prompt=PROMPT)
                right += sorted_right(case, check_rationale(case.text, scorer, uncited=True))
                calls += len(server.bodies)
        each = calls / len(SEEDS)
        print(f"SD {noise}: {np.mean(right):.1%} of {len(right)} right, in {each:.0f} calls each")


if __name__ == "__main__":
    main()
