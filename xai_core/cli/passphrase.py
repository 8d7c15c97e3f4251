"""rubric-lens passphrase"""

from typing import Annotated

import typer

from xai_core.base.errors import XaiError
from xai_core.cli.output import say


def passphrase_command(
    remove: Annotated[
        bool, typer.Option("--remove", help="Remove the passphrase, so that none is needed.")
    ] = False,
) -> None:
    """Set the passphrase for the owner's pages, or replace a forgotten one."""
    from xai_core.projects import any_link_exists, passphrase

    if not remove:
        typed = typer.prompt("New passphrase", hide_input=True, confirmation_prompt=True)
        passphrase.set_passphrase(typed)
        say("The passphrase is set. Every browser must sign in again.")
    elif any_link_exists():
        raise XaiError("An expert's link still exists. Revoke every link first.")
    else:
        passphrase.remove_passphrase()
        say("The passphrase is removed.")
