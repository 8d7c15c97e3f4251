"""Open the dashboard."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from xai_core.scorers.api.endpoint import is_loopback

_ROOT = Path(__file__).parents[2]


def app_script() -> Path:
    in_checkout = (_ROOT / "dashboard" / "workspace.py").is_file()
    return _ROOT / "app.py" if in_checkout else _ROOT / "rubric_lens_app" / "app.py"


def serve(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """See which words drove a model's rubric score. With no command, opens the dashboard."""
    if context.invoked_subcommand:
        return
    import runpy

    options = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    if not is_loopback(host):
        options.append("--server.allowedHosts=*")
        print(
            f"Warning: there is no login. Anyone who can reach {host} can use it.", file=sys.stderr
        )
    sys.argv = ["streamlit", "run", str(app_script()), *options]
    runpy.run_module("streamlit", run_name="__main__")
