"""What programs may rely on, as lines of text, and whether one such listing still covers an earlier one.

A line is a name, followed by nothing, a signature, `: ` and a result's fields in order, or a set in braces.
"""

import ast
import inspect
import re
from enum import Enum
from importlib import import_module

import click

from diskbm25 import Index, Reader
from diskbm25.cli import verbs

MADE_BY_US = {"Corpus", "Hits", "Index", "Reader", "Snapshot", "Writer"}  # so their constructors are not public
NEVER_GROWS = {"diskbm25 Hit"}  # programs unpack it


def braced(name, words):
    return f"{name} {{{'; '.join(sorted(words))}}}"


# Python


def keywords(function, besides=()):
    """The optional keywords of a function, those behind its `**` included."""
    parameters = inspect.signature(function).parameters.values()
    return {each.name for each in parameters if each.default is not each.empty}.union(options(function)) - {*besides}


def options(function):
    """What a function's `**` takes. Where its annotation does not say, it passes them to something that does."""
    rest = [each for each in inspect.signature(function).parameters.values() if each.kind is each.VAR_KEYWORD]
    if not rest:
        return set()
    if typed := re.search(r"Unpack\[(?:.*\.)?(\w+)\]", str(rest[0].annotation)):
        return set(function.__globals__[typed[1]].__annotations__)
    match function.__name__:
        case "read":
            return set(import_module("diskbm25.sources.options").Options._fields)
        case "build":
            return keywords(Index.create)
        case "search_queries":
            return keywords(Reader.search_many, besides=["k"])
        case "evaluate" | "measure_queries":
            return keywords(Reader.search_many, besides=["k", "k1", "b", "documents"])
        case "search_with_scores" | "asearch_with_scores":
            return keywords(Reader.search, besides=["where", "documents"]) | {"filter"}
        case "configurable_fields":
            return retriever_fields() - {"scope"}
        case "from_documents" | "from_texts":
            return keywords(Index.create) | retriever_fields() - {"index"}
        case "from_defaults" | "from_persist_dir":
            return keywords(function.__self__.__init__, besides=inspect.signature(function).parameters)
    if function.__module__.startswith(("diskbm25.integrations.haystack", "diskbm25.integrations.llama_index")):
        return keywords(Index.create, besides=["filters", "store", "exist_ok"])
    if function.__module__ == "diskbm25.integrations.pyterrier":
        is_indexer = function.__qualname__.startswith("DiskBM25Indexer")
        return (
            keywords(Index.create)
            if is_indexer
            else keywords(Reader.search, besides=["k", "offset", "documents", "sort"])
        )
    if function.__qualname__ == "_Retriever.__init__":
        return retriever_fields()
    raise AssertionError(f"annotate the ** of {function.__qualname__} with Unpack, or say here what it takes")


def retriever_fields():
    return set(import_module("diskbm25.integrations.langchain")._Retriever.__annotations__)


def spelt(name, value):
    if not inspect.isroutine(value):
        yield name
        return
    signature = inspect.signature(value)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    # An enum's repr is not source, so its value stands for it.
    bare = [each.replace(default=each.default.value) if isinstance(each.default, Enum) else each for each in bare]
    yield f"{name}{inspect.Signature([each for each in bare if each.name not in ('self', 'cls')])}"
    if taken := options(value):
        yield braced(f"{name} **", taken)


def members(kind):
    """Its own and those of our private bases."""
    bases = [base for base in kind.__mro__ if base.__module__.startswith("diskbm25")]
    names = {name for base in bases if base is kind or base.__name__ != "Reader" for name in vars(base)}
    wanted = set() if kind.__name__ in MADE_BY_US else {"__init__"}
    return sorted(name for name in names if name in wanted or not name.startswith(("_", "model_")))


def of_module(module_name):
    module = import_module(module_name)
    for name in sorted(module.__all__):
        value, prefix = getattr(module, name), f"{module_name} {name}"
        fields = getattr(value, "_fields", ())
        yield from [f"{prefix}: {', '.join(fields)}"] if fields else spelt(prefix, value)
        if not inspect.isclass(value):
            continue
        if issubclass(value, Exception):
            yield braced(f"{prefix} is caught as", (base.__name__ for base in value.__mro__[1:-2]))
        for member in members(value):
            if member not in fields:
                yield from spelt(f"{prefix}.{member}", getattr(value, member))


# The command line


def of_command(name="cli", command=verbs):
    """A verb's signature has its arguments and its required flags. Each flag has a line of its own besides."""
    flags = [each for each in command.params if isinstance(each, click.Option)]
    arguments = [placed(each) for each in command.params if isinstance(each, click.Argument)]
    if required := [flag.name for flag in flags if flag.required]:
        arguments += required if any("*" in each for each in arguments) else ["*", *required]
    if name != "cli":
        yield f"{name}({', '.join(arguments)})"
    for flag in flags:
        spelling = max(flag.opts, key=len)
        yield braced(f"{name} {spelling}", traits(flag) - {spelling})
    for verb, inner in sorted(getattr(command, "commands", {}).items()):
        yield from of_command(f"{name} {verb}", inner)


def placed(argument):
    """A shell sees only an argument's place, so INDEX is `path` here whatever the verb's function calls it."""
    name = "path" if argument.name == "opened" else argument.name
    return f"*{name}" if argument.nargs == -1 else name if argument.required else f"{name}=None"


def traits(flag):
    found = {*flag.opts, *flag.secondary_opts, "switch" if flag.is_flag else "value"}
    found |= {f"or {choice}" for choice in getattr(flag.type, "choices", ())}
    if flag.multiple:
        found.add("repeats")
    if not flag.is_flag and isinstance(flag.default, str | int | float):
        found.add(f"default {flag.default}")
    return found


# The server


def of_server():
    """Each route's request as a signature, and the keys of its reply, from the OpenAPI description."""
    from diskbm25.server.description import describe
    from diskbm25.server.operations import OPERATIONS

    description = describe(OPERATIONS, needs_token=False)

    def resolved(schema):
        return description["components"]["schemas"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    def schema_of(part):
        return resolved(part["content"]["application/json"]["schema"] if "content" in part else part["schema"])

    def keys(schema, prefix=""):
        schema = resolved(schema)
        for inner in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
            yield from keys(inner, prefix)
        for key, inner in schema.get("properties", {}).items():
            yield from [prefix + key, *keys(inner, f"{prefix}{key}.")]

    for path, methods in description["paths"].items():
        for method, route in methods.items():
            if "requestBody" in route:
                body = schema_of(route["requestBody"])
                fields = [(key, key in body["required"], schema) for key, schema in body["properties"].items()]
            else:
                fields = [(each["name"], each["required"], schema_of(each)) for each in route["parameters"]]
            taken = [key if required else f"{key}={schema.get('default')!r}" for key, required, schema in fields]
            name = f"http {method.upper()} {path}"
            yield f"{name}({', '.join(['*', *sorted(taken)] if taken else [])})"
            yield braced(f"{name} replies", set(keys(schema_of(route["responses"]["200"]))))


# Comparing two listings


def split(line):
    return re.fullmatch(r"(.*?)(\(.*\)|: .*| \{.*\}|)", line).groups()


def broken(earlier, later):
    """The earlier lines that the later ones have dropped, or changed so that a program could notice."""
    now = dict(map(split, later))
    return [name + was for name, was in map(split, earlier) if name not in now or not extends(name, was, now[name])]


def extends(name, was, now):
    if was in ("", now):
        return True
    if was[0] != now[:1]:
        return False
    if was[0] == ":":
        return now.startswith(f"{was}, ") and name not in NEVER_GROWS
    if was[0] == "(":
        (order, old), new = parameters(was), parameters(now)
        if name.startswith("cli "):  # A flag that is no longer required leaves the signature, and keeps its own line.
            old = {key: default for key, default in old.items() if key in order or key in new[1]}
        return takes_every_call((order, old), new)
    return set(was[2:-1].split("; ")) - {""} <= set(now[2:-1].split("; "))


def parameters(signature):
    """Those given by position, with a mark for `*`, and each one's default as source, or None if it is required."""
    given = ast.parse(f"def f{signature}: pass").body[0].args
    positional = [each.arg for each in given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults + given.kw_defaults
    names = positional + [each.arg for each in given.kwonlyargs]
    named = {name: default and ast.unparse(default) for name, default in zip(names, defaults, strict=True)}
    return positional + ["*"] * bool(given.vararg), named | ({"**": "{}"} if given.kwarg else {})


def takes_every_call(was, now):
    (old_order, old), (new_order, new) = was, now
    return (
        new_order[: len(old_order)] == old_order
        and all(name in new and default in (None, new[name]) for name, default in old.items())
        and all(default is not None for name, default in new.items() if name not in old)
    )
