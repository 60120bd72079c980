"""The verb that runs the server."""

import click

VERBS: list[click.Command] = []
