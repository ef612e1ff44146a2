"""justfiles, with their imports and modules."""

import posixpath
import re
from collections.abc import Sequence

from jevdo.shell.launchers import ASSIGNMENT
from jevdo.shell.options import read_arguments
from jevdo.shell.scope import Scope, relative
from jevdo.tasks.model import DEFAULT, TaskCall, TaskFile, default_task, startup_task
from jevdo.tasks.project import Project, malformed, upwards
from jevdo.tasks.readers.just_recipes import VARIADIC, RecipeContext, recipe_name, recipe_task
from jevdo.tasks.readers.just_syntax import Item, evaluate, read_items
from jevdo.tasks.settings import EVERY_NAME, Setting, Settings

MAX_MODULE_DEPTH = 8
# Backticks and `shell()` in a variable run whichever recipe is called.
_RUNS_COMMAND = re.compile(r"`|\bshell\s*\(")
_VALUED_OPTIONS = "-f --justfile -d --working-directory --shell --shell-arg --color --dotenv-path --dotenv-filename"
_OPTIONS_THAT_RUN_NOTHING = "-l --list --summary --fmt --dump --evaluate --show -s --version"


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(words[1:], _VALUED_OPTIONS, stop=True)
    if arguments.has(_OPTIONS_THAT_RUN_NOTHING):
        return []
    operands = [word for word in arguments.operands if not ASSIGNMENT.fullmatch(word)]
    directory = scope.cwd or ""
    if operands and "/" in operands[0]:
        # `just docs/build` runs `build` from the justfile in `docs`, and `just docs/` runs its default.
        prefix, _, recipe = operands.pop(0).rpartition("/")
        directory = relative(prefix, directory) or ""
        if recipe:
            operands.insert(0, recipe)

    named = project.paths(arguments.last("-f --justfile") or "", scope.cwd)
    path = named[0] if named else _nearest_justfile(project, directory)
    if path is None:
        return []
    file = project.shared(_read, path, 0)
    if not operands:
        return [TaskCall(file, (DEFAULT,))]
    return _recipe_calls(file, operands)


def _recipe_calls(file: TaskFile, words: list[str]) -> list[TaskCall]:
    """Split `build release test` into calls. Each recipe takes as many words as it has parameters."""
    found = []
    while words:
        name = words.pop(0)
        # `just docs build` means `docs::build` when `docs` is a module.
        while words and f"{name}::{DEFAULT}" in file.tasks and file.find(f"{name}::{words[0]}"):
            name = f"{name}::{words.pop(0)}"
        recipes = file.find(name)
        parameters = recipes[0].parameters if recipes else ()
        count = len(words) if VARIADIC in parameters else len(parameters)
        found.append(TaskCall(file, (name,), tuple(words[:count])))
        words = words[count:]
    return found


def load(project: Project, directory: str) -> TaskFile | None:
    path = _justfile_in(project, directory)
    return project.shared(_read, path, 0) if path else None


def _justfile_in(project: Project, directory: str) -> str | None:
    names = [name for name in project.children(directory) if name.lower() in ("justfile", ".justfile")]
    return project.first(directory, *names)


def _nearest_justfile(project: Project, directory: str) -> str | None:
    for parent in upwards(directory):
        if path := _justfile_in(project, parent):
            return path
    return None


def _read(project: Project, path: str, module_depth: int) -> TaskFile:
    return _JustfileReader(project, path, module_depth).read()


def _setting(item: Item) -> Setting:
    text = item.attributes + item.text
    match item.tokens:
        case ["set", "export", *_]:
            return Setting(text, uses=(EVERY_NAME,))
        case [name, ":=", *_] if not _RUNS_COMMAND.search(text) and "export" not in item.attributes:
            return Setting(text, names=(name,))
        case ["mod", "?", name, *_] | ["mod", name, *_]:
            return Setting(text, names=(f"{name}::",))
    return Setting(text)


def _within(namespace: str, settings: Settings) -> Settings:
    """Return the settings of a module. Its general ones count only for its own recipes, which use its namespace."""
    entries = []
    for entry in settings.entries:
        if not entry.names and not _RUNS_COMMAND.search(entry.text):
            entry = entry._replace(names=(namespace,))
        entries.append(entry)
    return Settings(settings.text, entries)


class _JustfileReader:
    """Reads all settings and variables before any recipe, since a recipe sees those below it too."""

    def __init__(self, project: Project, path: str, module_depth: int) -> None:
        self._project = project
        self._module_depth = module_depth
        self._file = TaskFile(path)
        self._cwd = posixpath.dirname(path)
        self._variables: dict[str, str] = {}
        self._recipes: list[Item] = []
        # The justfile and its imports. The list grows while it is read.
        self._paths = [path]

    def read(self) -> TaskFile:
        file = self._file
        for path in self._paths:
            self._read_file(path)

        # Backticks in variables run whichever recipe is called.
        backticks = [f": {value}" for value in self._variables.values() if "$(" in value]
        file.startup.append(startup_task(file.path, backticks, cwd=self._cwd))

        context = RecipeContext(file.path, self._cwd, self._variables, self._exported_variables())
        for item in self._recipes:
            file.add(recipe_task(item, context))
        file.tasks[DEFAULT] = default_task(file.path, self._default_recipe())
        return file

    def _read_file(self, path: str) -> None:
        settings = []
        for item in read_items(self._project.text(path), path):
            match item.tokens:
                case ["alias", alias, ":=", *target]:
                    self._file.aliases[alias] = "".join(target)
                    continue
                case ["import", *_, quoted] if quoted[0] in "'\"":
                    self._import(quoted[1:-1], path)
                case ["mod", *rest] if ":" not in rest:
                    self._add_module([token for token in rest if token != "?"], path)
                case ["set", "working-directory", ":=", quoted]:
                    self._cwd = relative(quoted[1:-1], self._cwd) or ""
                case [name, ":=", *expression] | ["export", name, ":=", *expression]:
                    self._variables[name] = evaluate(expression, self._variables, path)
                case tokens if ":" in tokens and ":=" not in tokens:
                    self._recipes.append(item)
                    continue
                case tokens if tokens[0] not in ("set", "unexport") and ":=" not in tokens:
                    raise malformed(path, f"`{item.text.splitlines()[0]}` is no recipe, assignment or setting")
            settings.append(_setting(item))
        self._file.settings[path] = Settings.of(settings)

    def _import(self, word: str, importer: str) -> None:
        for path in self._project.paths(word, posixpath.dirname(importer)):
            if path not in self._paths:
                self._paths.append(path)

    def _add_module(self, tokens: list[str], importer: str) -> None:
        """Add the recipes of `mod NAME` or `mod NAME 'PATH'`, as `NAME::recipe`."""
        if self._module_depth >= MAX_MODULE_DEPTH:
            return
        name = tokens[0] if tokens else ""
        word = tokens[1][1:-1] if len(tokens) > 1 else name
        place = relative(word, posixpath.dirname(importer)) or ""
        path = self._project.first("", place, f"{place}.just", f"{place}/mod.just")
        path = path or _justfile_in(self._project, place)
        if not path or path == importer:
            return

        module = self._project.shared(_read, path, self._module_depth + 1)
        namespace = f"{name}::"
        for module_path, settings in module.settings.items():
            self._file.settings[module_path] = _within(namespace, settings)
        self._file.startup += module.startup
        self._file.aliases[name] = f"{name}::{DEFAULT}"
        for task in module.tasks.values():
            qualified = f"{name}::{task.name}"
            needs = tuple(f"{name}::{module.aliases.get(need, need)}" for need in task.needs)
            self._file.tasks[qualified] = task._replace(name=qualified, needs=needs, uses=(*task.uses, namespace))

    def _exported_variables(self) -> dict[str, str]:
        text = "\n".join(settings.text for settings in self._file.settings.values())
        if re.search(r"^set export\b", text, re.MULTILINE):
            return self._variables
        names = set(re.findall(r"^export (\w+)", text, re.MULTILINE))
        return {name: value for name, value in self._variables.items() if name in names}

    def _default_recipe(self) -> list[str]:
        """Return the name of the recipe marked `[default]`, or else of the first one, if there is any."""
        marked = [item for item in self._recipes if re.search(r"\bdefault\b", item.attributes)]
        candidates = marked or self._recipes
        return [recipe_name(candidates[0])] if candidates else []
