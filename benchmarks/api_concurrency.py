"""400 calls to a loopback server with 200 ms of latency, against the ideal time."""

import os
import tempfile
import time

import typer

from tests.support.games import text_of
from tests.support.scripted_server import ScriptedServer, reply
from xai_core import explain, load_scorer


def main(calls: int = 400, connections: int = 16, latency: float = 0.2) -> None:
    with (
        ScriptedServer(lambda body: time.sleep(latency) or reply("3")) as server,
        tempfile.TemporaryDirectory() as os.environ["RUBRIC_LENS_HOME"],
    ):
        options = {"prompt": "{response}", "scale": (1, 5), "concurrency": connections}
        scorer = load_scorer(None, "openai:scripted", base_url=server.url, **options)
        runs = {
            "score": lambda: scorer.score([str(n) for n in range(calls)]),
            "explain": lambda: explain(text_of(30), scorer, budget=calls),
        }
        for name, run in runs.items():
            before, began = len(server.bodies), time.perf_counter()
            run()
            seconds, made = time.perf_counter() - began, len(server.bodies) - before
            ideal = made * latency / connections
            print(f"{name}: {made} calls in {seconds:.2f} s, {seconds / ideal:.2f} of the ideal")


if __name__ == "__main__":
    typer.run(main)
