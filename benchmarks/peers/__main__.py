"""python -m benchmarks.peers [PART]. With no part it runs all, each in a process of its own."""

import subprocess
import sys

import typer

from benchmarks.peers.costs import arithmetic, length, overhead
from benchmarks.peers.deletion import deletion
from benchmarks.peers.errors import errors
from benchmarks.peers.leave_one_out import leave_one_out
from benchmarks.peers.race import race
from benchmarks.peers.warm_app import warm_app

PARTS = (overhead, arithmetic, leave_one_out, warm_app, length, race, errors, deletion)
app = typer.Typer(add_completion=False)
for part in PARTS:
    app.command()(part)


@app.callback(invoke_without_command=True)
def every_part(context: typer.Context) -> None:
    for part in () if context.invoked_subcommand else PARTS:
        name = part.__name__.replace("_", "-")
        subprocess.run([sys.executable, "-m", __package__, name], check=True)


app()
