"""tox environments, from tox.ini, setup.cfg, pyproject.toml or tox.toml."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import Any

from jevdo.shell.options import read_arguments
from jevdo.shell.parse import is_literal
from jevdo.shell.scope import Scope, absolute, relative
from jevdo.tasks.data import items, render, strings, without
from jevdo.tasks.model import DEFAULT, Task, TaskCall, TaskFile, default_task, startup_task
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.readers.tox_config import ToxConfig, key_value_pairs, read_config
from jevdo.tasks.settings import Setting, Settings
from jevdo.tasks.shell_text import as_script

NAMES = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
_VALUED_OPTIONS = "-e -c --conf --root --workdir --installpkg -x --override --result-json --discover --skip-env"
_OPTIONS_THAT_RUN_NOTHING = "--notest -n -l -a --version"
_OTHER_COMMANDS = frozenset({"list", "l", "config", "c", "devenv", "d", "depends", "de", "quickstart", "exec", "e"})
# What is installed, and what an environment is called, is no part of what it does.
_NOT_REVIEWED = "deps extras dependency_groups constraints description labels depends"
_NOT_REVIEWED_IN_CORE = "envlist env_list requires minversion min_version labels"
# tox's own settings that decide whether and where commands run. The others are about packaging, or are variables.
_GENERAL_SETTINGS = ("skip_missing_interpreters", "toxinidir", "tox_root", "toxworkdir", "work_dir", "on_platform")
_PYTHON_KEYS = "base_python basepython default_base_python"
_PYTHON_VERSION = re.compile(r"(python|cpython|pypy|py)?-?[\d.]*t?")
_FACTORS_OR_LABELS = re.compile(r"(?:^| )-([fm]) ((?:[^-\s]\S* ?)+)")
_SUBSTITUTION = re.compile(r"(?<![\\$])\{([^{}]+)\}")
# The end of "run the tests under {basepython}".
_PHRASE_WITH_SUBSTITUTION = re.compile(r"(\s+(with|under|using|on|for))?\s*\S*\{[^}]*\}\S*")


class ToxFile(TaskFile):
    """Any name is an environment: one with no section of its own has the base's settings."""

    def __init__(self, project: Project, path: str, config: ToxConfig) -> None:
        super().__init__(path)
        self.settings[path] = _settings(without(config.core, _NOT_REVIEWED_IN_CORE))
        self.config = config
        self._directory = posixpath.dirname(path)
        self.tasks = {name: self.environment(name) for name in config.names}
        if plugin := project.first(self._directory, "toxfile.py"):
            self.startup = [startup_task(path, [as_script(["python", absolute(plugin)])])]

    def find(self, name: str) -> list[Task]:
        if name == DEFAULT:
            return [default_task(self.path, self.config.default or ["py"])]
        if name == "ALL":
            return super().find("*") or [self.environment("py")]
        if not is_literal(name):
            return super().find(name) or [self.environment("py")]
        return [self.tasks.get(name) or self.environment(name)]

    def with_factors(self, factors: str) -> list[str]:
        """Return the environments that `-f FACTOR...` selects, or all of them when a factor is unknown."""
        if not is_literal(factors):
            return self.config.names
        wanted = set(re.split(r"[\s-]+", factors.strip()))
        return [name for name in self.config.names if wanted.issubset(name.split("-"))]

    def with_labels(self, labels: str) -> list[str]:
        """Return the environments that `-m LABEL...` selects."""
        wanted = set(labels.split())
        return [name for name in self.config.names if wanted & self.config.labels(name)]

    def environment(self, name: str) -> Task:
        settings = self.config.environment(name)
        scripts = []
        for key in ("commands_pre", "commands", "commands_post"):
            for command in items(settings.get(key)):
                scripts.extend(self._scripts(command, name))
        env = []
        for variable, value in key_value_pairs(settings.get("set_env", settings.get("setenv"))):
            if isinstance(value, str):
                env.append((variable.strip(), self._substitute(value.strip(), name)))
        description = " ".join(strings(settings.get("description"))).replace("{/}", "/")
        return Task(
            name=name,
            file=self.path,
            content=render(without(settings, _NOT_REVIEWED)),
            reviewed=_without_python_version(without(settings, _NOT_REVIEWED)),
            scripts=tuple(scripts),
            cwd=self._working_directory(settings, name),
            env=tuple(env),
            description=_PHRASE_WITH_SUBSTITUTION.sub("", description),
            listed=not name.startswith("."),
        )

    def _working_directory(self, settings: dict[str, Any], environment: str) -> str:
        written = "".join(strings(settings.get("change_dir", settings.get("changedir"))))
        directory = self._substitute(written, environment)
        if not is_literal(directory):
            return self._directory
        return relative(directory, self._directory) or ""

    def _scripts(self, command: object, environment: str) -> list[str]:
        """Return shell text for a command: a line of INI, or in TOML a list of words or a table of alternatives."""
        if isinstance(command, str):
            # A leading `-` ignores the exit code, and `!` inverts it.
            return [self._substitute(command.lstrip("-! "), environment)]
        if isinstance(command, dict):
            scripts = []
            for alternative in _alternatives(command):
                scripts.extend(self._scripts(alternative, environment))
            return scripts
        words = [self._substitute(word, environment) for word in _words(items(command)) if word not in ("-", "!")]
        return [as_script(words).replace('"$@"', "$@")]

    def _substitute(self, text: str, environment: str) -> str:
        """Return shell text in place of substitutions such as `{posargs}` and `{toxinidir}`."""
        for _ in range(3):  # Substitutions nest.
            text = _SUBSTITUTION.sub(lambda match: self._substitution_value(match[1], environment), text)
        return text

    def _substitution_value(self, substitution: str, environment: str) -> str:
        key, _, rest = substitution.partition(":")
        match key:
            case "toxinidir" | "tox_root" | "toxroot":
                return absolute(self._directory)
            case "envpython" | "env_python" | "basepython" | "base_python":
                return "python"
            case "envname" | "env_name":
                return environment
            case "posargs":
                return f"{rest} $@" if rest else "$@"
            case "env":
                variable, has_default, default = rest.partition(":")
                return default if has_default else f"${variable}"
            case "tty":
                return ""
            case "/":
                return "/"
            case "":  # `{:}`, the separator of paths.
                return ":"
        return f"${key}" if key.isidentifier() else "$_"


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(words[1:], _VALUED_OPTIONS)
    if arguments.has(_OPTIONS_THAT_RUN_NOTHING) or (len(words) > 1 and words[1] in _OTHER_COMMANDS):
        return []
    # `-c` names a file, or a directory to search from.
    places = project.paths(arguments.last("-c --conf") or ".", scope.cwd, directories_too=True)
    candidates = list(places)
    for place in places:
        for directory in upwards(place):
            candidates.extend(posixpath.join(directory, name) for name in NAMES)
    file = _first_configured(project, candidates)
    if file is None:
        return []

    names = []
    for value in arguments.all("-e") or scope.lookup("TOX_ENV") or scope.lookup("TOXENV") or []:
        names.extend(value.split(","))
    for option, values in _FACTORS_OR_LABELS.findall(" ".join(words[1:])):
        names.extend(file.with_factors(values) if option == "f" else file.with_labels(values))
    return [TaskCall(file, tuple(names) or (DEFAULT,), tuple(arguments.rest))]


def load(project: Project, directory: str) -> ToxFile | None:
    return _first_configured(project, [posixpath.join(directory, name) for name in NAMES])


def _first_configured(project: Project, paths: Iterable[str]) -> ToxFile | None:
    for path in paths:
        if project.is_file(path) and (file := project.shared(_read, path)):
            return file
    return None


def _read(project: Project, path: str) -> ToxFile | None:
    config = read_config(project, path)
    return ToxFile(project, path, config) if config else None


def _without_python_version(settings: dict[str, Any]) -> str | None:
    """Return the settings' text without the choice of a Python. None if that is a path, which could be any program."""
    for key in _PYTHON_KEYS.split():
        for choice in " ".join(strings(settings.get(key))).replace(",", " ").split():
            if not _PYTHON_VERSION.fullmatch(choice):
                return None
    return render(without(settings, _PYTHON_KEYS)) or None


def _settings(core: dict[str, Any]) -> Settings:
    entries = [Setting(render({key: value}), () if key in _GENERAL_SETTINGS else (key,)) for key, value in core.items()]
    return Settings(render(core), entries)


def _alternatives(replacement: dict[str, Any]) -> list[Any]:
    """Return every value that a table such as `{replace = "if", then = ..., else = ...}` may stand for."""
    return items(replacement.get("default")) + items(replacement.get("then")) + items(replacement.get("else"))


def _words(values: list[Any]) -> list[str]:
    """Return the words of a command in TOML, with each replacement table spelled out."""
    words = []
    for value in values:
        if not isinstance(value, dict):
            words.append(str(value))
        elif value.get("replace") == "posargs":
            words.extend(_words(_alternatives(value)))
            words.append("{posargs}")
        else:
            words.extend(_words(_alternatives(value)) or ["$_"])
    return words
