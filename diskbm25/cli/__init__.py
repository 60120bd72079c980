"""The command line: `diskbm25 VERB INDEX ...`. docs/cli.md is its reference."""

import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from .. import Error, __version__, system
from .commands import VERBS
from .commands.completion import answer_shell
from .output import note


class _GroupByTopic(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # The verbs are listed by topic, and not in alphabetical order.


@click.group(
    cls=_GroupByTopic,
    commands=VERBS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(__version__, message="diskbm25 %(version)s")
def verbs() -> None:
    """Exact, updatable BM25 search that lives on disk.

    \b
      diskbm25 index notes.idx notes.jsonl
      diskbm25 search notes.idx "what to look for"
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run one verb and exit: with 1 after an error, 2 after wrong usage, and 128 plus a signal's number."""
    system.prepare_output()
    previous = {number: signal.signal(number, _unwind) for number in system.stop_signals()}
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            sys.exit(_run(list(sys.argv[1:] if arguments is None else arguments)))
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _run(arguments: list[str]) -> int:
    try:
        if (status := answer_shell(verbs)) is not None:
            return status
        with verbs.make_context("diskbm25", arguments) as context:
            verbs.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        note(f"Error: {error.format_message()}")
        note(f"See '{error.ctx.command_path if error.ctx else 'diskbm25'} --help'.")
        return error.exit_code
    except BrokenPipeError:
        _abandon_output()
        return system.BROKEN_PIPE_STATUS
    except KeyboardInterrupt:
        note("Interrupted.")
        return 128 + signal.SIGINT
    except MemoryError:
        note("Error: out of memory; when indexing, give a lower --memory-mb")
        return 1
    except Error as error:
        note(f"Error: {error}")
        return 1
    except OSError as error:
        _abandon_output()
        if system.is_broken_pipe(error):
            return system.BROKEN_PIPE_STATUS
        note(f"Error: {error}")
        return 1
    return 0


def _abandon_output() -> None:
    """Points standard output at nothing, since Python would otherwise flush it again as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _unwind(number: int, _: object) -> NoReturn:
    """Turns a signal into an exception, so that a terminated write cleans up as an interrupted one does."""
    sys.exit(128 + number)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    note(f"Warning: {message}")
