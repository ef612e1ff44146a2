"""Drafts a project's plain formatters as fixes, for a project that has no hook manager."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jevdo.enums import Effect
from jevdo.importers.managers import (
    can_run_python_tool,
    declares_node_tool,
    declares_python_tool,
    node_tool,
    python_tool,
)
from jevdo.importers.model import Draft, key_of
from jevdo.tasks.data import table, text_of, without
from jevdo.tasks.project import Project

_PRETTIER_FILES = (".prettierrc", ".prettierrc.*", "prettier.config.*")
_PRETTIER_CODE = ("*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.mts", "*.cts", "*.vue", "*.css", "*.scss")
_PRETTIER_ON_EVERYTHING = re.compile(r"\bprettier\b[^;&|]* \.(\s|$)")
_OTHER_PYTHON_FORMATTERS = ("black", "yapf", "autopep8")


class _Formatter(NamedTuple):
    name: str
    file: str
    """The file that shows the project to use it."""
    run: str
    paths: Sequence[str]
    usual_command: str = ""
    """How the draft ends that would format the whole project with it. The fix takes that draft's place."""


def drafts(project: Project, others: Sequence[Draft], search_path: str) -> Iterator[Draft]:
    for formatter in (_ruff(project, search_path), _prettier(project), _gofmt(project), _rustfmt(project)):
        if formatter:
            yield _draft(formatter, others)


def _draft(formatter: _Formatter, others: Sequence[Draft]) -> Draft:
    keys = {"effect": Effect.FIX.value, "hooks": ["pre-commit"], "run": formatter.run, "paths": list(formatter.paths)}
    for other in others:
        is_at_root = "cwd" not in other.keys and "projects" not in other.keys
        if formatter.usual_command and is_at_root and str(other.keys.get("run")).endswith(formatter.usual_command):
            kept = without(other.keys, "source")
            return other._replace(keys={**kept, **keys, "source": other.keys.get("source")})

    description = f"Format the code with {formatter.name}"
    source = {"file": formatter.file, "task": formatter.name}
    names = (formatter.name, f"{formatter.name}-hook")
    return Draft(key_of(formatter.file, formatter.name), names, {"description": description, **keys, "source": source})


def _ruff(project: Project, search_path: str) -> _Formatter | None:
    settings = table(project.data("pyproject.toml"), "tool")
    file = project.first("", "ruff.toml", ".ruff.toml") or ("pyproject.toml" if "ruff" in settings else None)
    if not file or not can_run_python_tool(project, "", "ruff", search_path):
        return None
    if any(name in settings or declares_python_tool(project, "", name) for name in _OTHER_PYTHON_FORMATTERS):
        return None
    # Without --force-exclude, ruff formats a file that it is given even if its settings exclude it.
    run = f"{python_tool(project, '', 'ruff')} format --force-exclude"
    return _Formatter("ruff-format", file, run, ["*.py", "*.pyi"], "ruff format")


def _prettier(project: Project) -> _Formatter | None:
    package = project.data("package.json")
    if not declares_node_tool(project, "", "prettier"):
        return None
    scripts = "\n".join(map(text_of, table(package, "scripts").values()))
    has_settings = "prettier" in package or any(project.paths(pattern, "") for pattern in _PRETTIER_FILES)
    if not has_settings and "prettier" not in scripts:
        return None
    paths = [".", "!.jev"] if _PRETTIER_ON_EVERYTHING.search(scripts) else list(_PRETTIER_CODE)
    run = f"{node_tool(project, '', 'prettier')} --write --ignore-unknown"
    return _Formatter("prettier", "package.json", run, paths)


def _gofmt(project: Project) -> _Formatter | None:
    if not project.first("", "go.mod"):
        return None
    return _Formatter("gofmt", "go.mod", "gofmt -w", ["*.go", "!vendor", "!**/testdata/**"], "go fmt ./...")


def _rustfmt(project: Project) -> _Formatter | None:
    if not project.first("", "Cargo.toml"):
        return None
    manifests = [project.data(path) for path in ("Cargo.toml", *project.paths("*/Cargo.toml", ""))]
    editions = [table(manifests[0], "workspace", "package").get("edition")]
    editions += [table(manifest, "package").get("edition") for manifest in manifests]
    edition = next((one for one in editions if isinstance(one, str) and one.isdigit()), "")
    run = f"rustfmt --edition {edition}" if edition else "rustfmt"
    return _Formatter("rustfmt", "Cargo.toml", run, ["*.rs"], "cargo fmt --all")
