"""Verbs for shards."""

import click

VERBS: list[click.Command] = []
