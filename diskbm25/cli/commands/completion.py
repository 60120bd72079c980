"""Shell completion. The script runs the program again, with a request in its environment."""

import os

import click

from .. import options
from ..output import say_json

_PROGRAM, _REQUEST = "diskbm25", "_DISKBM25_COMPLETE"


def answer_shell(verbs: click.Command) -> int | None:
    """The exit status, if a shell was asking."""
    if not (request := os.environ.get(_REQUEST)):
        return None
    from click.shell_completion import shell_complete

    return shell_complete(verbs, {}, _PROGRAM, _REQUEST, request)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@options.json_flag
@click.pass_context
def completion(context: click.Context, shell: str, as_json: bool) -> None:
    """Print the script that completes verbs, flags and paths.

    \b
      eval "$(diskbm25 completion bash)"    # or zsh
      diskbm25 completion fish | source
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    kind = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    script = kind(context.find_root().command, {}, _PROGRAM, _REQUEST).source()
    if as_json:
        say_json({"script": script})
    else:
        click.echo(script)
