"""Verbs for citation matching."""

import click

VERBS: list[click.Command] = []
