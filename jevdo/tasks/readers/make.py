"""Makefiles: the rules that a goal reaches. make is never run, since even `make -n` executes `$(shell ...)`."""

import fnmatch
import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from jevdo.shell.launchers import ASSIGNMENT
from jevdo.shell.options import read_arguments
from jevdo.shell.parse import is_literal
from jevdo.shell.scope import Scope
from jevdo.tasks.model import DEFAULT, Task, TaskCall, TaskFile, default_task, startup_task
from jevdo.tasks.project import Project, malformed
from jevdo.tasks.readers.make_files import FileAccess
from jevdo.tasks.readers.make_settings import IMPLICIT_VARIABLES, computed_names
from jevdo.tasks.readers.make_syntax import Overrides, Rule, parse
from jevdo.tasks.shell_text import UNKNOWN, as_glob

NAMES = ("GNUmakefile", "makefile", "Makefile")
MAX_TARGETS = 1500
# A longer name is not matched against pattern rules. That ends a chain of rules that keep adding to it.
MAX_NAME_LENGTH = 200
# For one pattern rule. Past it, the stem is taken as unknown.
MAX_STEMS = 30

_DIRECTORY_OPTIONS = "-C --directory"
_FILE_OPTIONS = "-f --file --makefile"
_VALUED_OPTIONS = f"{_DIRECTORY_OPTIONS} {_FILE_OPTIONS} -I --include-dir -o -W"
_ONLY_UNSET_VARIABLES = re.compile(r"(\$\{[A-Za-z]\w*\})+")
_COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".C", ".s", ".S", ".f", ".y", ".l")
_WRITES_ITS_TARGET = re.compile(r"(-o|>|touch|mkdir|-p)\s*\"?\$[({]?@")


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(words[1:], _VALUED_OPTIONS)
    overrides = []
    goals = []
    for word in arguments.operands + arguments.rest:
        if assignment := ASSIGNMENT.fullmatch(word):
            overrides.append((assignment[1], assignment[2]))
        elif not word.isdigit():  # A number belongs to `-j`.
            goals.append(word)

    # Each `-C` is relative to the one before it.
    directory_word = posixpath.join("", *arguments.all(_DIRECTORY_OPTIONS))
    found = []
    for directory in project.directories(directory_word, scope.cwd):
        for path in _makefile_paths(project, directory, arguments.all(_FILE_OPTIONS)):
            makefile = project.cached(Makefile, path, directory, tuple(overrides))
            makefile.require_traceable(goals)
            found.append(TaskCall(makefile, tuple(goals) or (DEFAULT,)))
    return found


def _makefile_paths(project: Project, directory: str, named: list[str]) -> list[str]:
    """Return the makefiles that `-f` names, or else the directory's own."""
    paths = []
    for word in named:
        paths.extend(project.paths(word, directory))
    if paths:
        return paths
    default = project.first(directory, *NAMES)
    return [default] if default else []


def load(project: Project, directory: str) -> TaskFile | None:
    path = project.first(directory, *NAMES)
    if path is None:
        return None
    makefile = project.cached(Makefile, path, directory, ())
    return TaskFile(path, makefile.listed_tasks())


class Makefile(TaskFile):
    """Tasks are made when they are asked for, because a pattern rule serves names that are listed nowhere."""

    def __init__(self, project: Project, path: str, cwd: str, overrides: Overrides) -> None:
        super().__init__(path)
        self._project = project
        self._cwd = cwd
        self._parsed = project.shared(parse, path, cwd, overrides)
        self._rules = self._parsed.rules
        self._variables = self._parsed.variables.with_files(FileAccess(project, cwd))
        self._tasks_by_name: dict[str, list[Task]] = {}
        self._tasks_for_any_stem: dict[str, list[Task]] = {}
        self._stem_counts: Counter[str] = Counter()

        self.settings = dict(self._parsed.settings)
        # make first brings the makefiles themselves up to date.
        remade = [name for name in self._parsed.included if name in self._rules]
        self.startup = [startup_task(path, self._parsed.startup_scripts, cwd=cwd, needs=remade)]

    def require_traceable(self, goals: Sequence[str]) -> None:
        """Raise Invalid unless reading can tell which rules the goals reach."""
        if self._parsed.generates_rules and not all(map(self._has_written_rule, goals)):
            raise malformed(self.path, "its rules are generated")
        if len(self._rules) > MAX_TARGETS:
            raise malformed(self.path, f"it has more than {MAX_TARGETS} targets")

    def _has_written_rule(self, goal: str) -> bool:
        """Whether a goal is a target, or is forwarded to one by a rule such as `%: common-%`."""
        if goal in self._rules:
            return True
        for rule in self._rules.get("%", ()):
            if any("%" in name and name.replace("%", goal) in self._rules for name in rule.prerequisites):
                return True
        return False

    # Following a goal

    def find(self, name: str) -> list[Task]:
        """Return a task for each rule that may build the goal."""
        if name == DEFAULT:
            return [default_task(self.path, [self._default_goal()])]
        name = name.removeprefix("./")
        if name not in self._tasks_by_name:
            self._tasks_by_name[name] = self._matching_tasks(name)
        if self._tasks_by_name[name]:
            return self._tasks_by_name[name]
        return self._tasks_of(".DEFAULT", goal=name)

    def _default_goal(self) -> str:
        if goal := self._variables.expand("$(.DEFAULT_GOAL)", undefined="").strip():
            return goal
        for target in self._rules:
            if not target.startswith(".") and "%" not in target:
                return target
        return ""

    def _matching_tasks(self, goal: str) -> list[Task]:
        tasks = self._from_explicit_rules(goal)
        has_own_recipe = is_literal(goal) and any(task.scripts for task in tasks)
        if not has_own_recipe and len(goal) < MAX_NAME_LENGTH:
            tasks.extend(self._from_pattern_rules(goal))
        return tasks

    def _from_explicit_rules(self, goal: str) -> list[Task]:
        if is_literal(goal):
            return self._tasks_of(goal, goal=goal)
        # A goal such as `test-$KIND` may be any target that it matches.
        tasks = []
        for target in fnmatch.filter(self._rules, as_glob(goal)):
            if "%" in target:
                continue
            if is_literal(target):
                tasks.extend(self.find(target))
            else:
                tasks.extend(self._for_any_stem(target))
        return tasks

    def _from_pattern_rules(self, goal: str) -> list[Task]:
        tasks = []
        for pattern in self._parsed.patterns:
            if not _may_build(pattern, goal, is_phony=goal in self._parsed.phony):
                continue
            self._stem_counts[pattern] += 1
            if self._stem_counts[pattern] <= MAX_STEMS and is_literal(goal) and is_literal(pattern):
                tasks.extend(self._tasks_of(pattern, goal=goal))
            else:
                tasks.extend(self._for_any_stem(pattern))
        return tasks

    def _for_any_stem(self, pattern: str) -> list[Task]:
        if pattern not in self._tasks_for_any_stem:
            self._tasks_for_any_stem[pattern] = self._tasks_of(pattern, goal=pattern.replace("%", UNKNOWN))
        return self._tasks_for_any_stem[pattern]

    def _tasks_of(self, target: str, *, goal: str) -> list[Task]:
        """Return a task for each rule of a target, as it builds `goal`. The two differ for a pattern rule."""
        rules = self._rules.get(target, [])
        target_variables: dict[str, str] = {}
        for rule in rules:
            target_variables |= rule.variables
        return [self._task(rule, target, goal, target_variables) for rule in rules]

    def _task(self, rule: Rule, target: str, goal: str, target_variables: dict[str, str]) -> Task:
        prefix, _, suffix = (rule.static_pattern or target).partition("%")
        stem = goal.removeprefix(prefix).removesuffix(suffix)
        # A variable that is set nowhere adds no prerequisite.
        needs = [name.replace("%", stem) for name in rule.prerequisites if not _ONLY_UNSET_VARIABLES.fullmatch(name)]
        automatic_variables = {
            "@": goal,
            "@D": posixpath.dirname(goal),
            "*": stem,
            "<": needs[0] if needs else "",
            "^": " ".join(needs),
        }
        scripts = self._recipe_scripts(rule.recipe, automatic_variables | target_variables)
        if target != goal:
            # A chain of pattern rules is not followed back into the same rule.
            needs = [name for name in needs if name in self._rules or not _may_build(target, name, is_phony=False)]

        content = rule.text
        if target in self._parsed.phony:
            # Being phony decides whether a file of the target's name stops it from running.
            content = [f".PHONY: {target}", *content]
        uses = computed_names("\n".join(content))
        if any(self._may_have_built_in_rule(name) for name in (goal, *needs)):
            uses += IMPLICIT_VARIABLES
        return Task(
            name=target,
            file=rule.file,
            content="\n".join(content),
            scripts=scripts,
            cwd=self._cwd,
            needs=tuple(needs),
            env=self._parsed.exported,
            uses=uses,
        )

    def _may_have_built_in_rule(self, name: str) -> bool:
        """Whether make may compile or link a file of this name with no recipe from the makefile."""
        if name in self._parsed.phony or any(rule.recipe for rule in self._rules.get(name, ())):
            return False
        if name.endswith(".o") or not is_literal(name):
            return True
        stem = posixpath.join(self._cwd, name)
        return any(self._project.exists(stem + suffix) for suffix in _COMPILED_SUFFIXES)

    def _recipe_scripts(self, recipe: Sequence[str], local: Mapping[str, str]) -> tuple[str, ...]:
        """Return a recipe as shell text, with the first and with the last value of variables that have several."""
        scripts = self._expand_recipe(recipe, local, last_alternative=False)
        # Asked only now, since an `$(if ...)` in the recipe itself is one.
        if self._variables.has_alternatives:
            scripts.extend(self._expand_recipe(recipe, local, last_alternative=True))
        return tuple(dict.fromkeys(scripts))

    def _expand_recipe(self, recipe: Sequence[str], local: Mapping[str, str], *, last_alternative: bool) -> list[str]:
        lines = []
        for line in recipe:
            expanded = self._variables.expand(line, local, last_alternative=last_alternative)
            joined = re.sub(r"\\\n\s*", " ", expanded)
            without_prefixes = re.sub(r"^[ \t@+-]+", "", joined, flags=re.MULTILINE)
            lines.append(without_prefixes)
        if self._parsed.one_shell and lines:
            return ["\n".join(lines)]
        return lines

    # Listing the goals

    def listed_tasks(self) -> list[Task]:
        """Return the goals that people call by name."""
        tasks = []
        for target, rules in self._rules.items():
            if self._is_called_by_name(target, rules):
                tasks.append(self._listing(target, rules))
        for name in self._goals_without_rules(tasks):
            if found := self.find(name):
                tasks.append(found[0]._replace(name=name))
        return tasks

    def _listing(self, target: str, rules: list[Rule]) -> Task:
        needs = []
        description = ""
        for rule in rules:
            needs.extend(rule.prerequisites)
            description = description or rule.help
        return Task(
            name=target,
            file=rules[-1].file,
            content="",
            needs=tuple(needs),
            description=description or self._parsed.phony_help.get(target, ""),
        )

    def _goals_without_rules(self, tasks: list[Task]) -> list[str]:
        """Return the goals that a pattern may serve: `vet` in `all: vet` beside `%:`, or `x` given `%: common-%`."""
        names: list[str] = []
        for task in tasks:
            names.extend(task.needs)
        for rule in self._rules.get("%", ()):
            for prerequisite in rule.prerequisites:
                prefix = prerequisite.removesuffix("%")
                names.extend(task.name.removeprefix(prefix) for task in tasks)

        goals = []
        for name in dict.fromkeys(names):
            if name in self._rules or not re.fullmatch(r"[a-z][\w-]*", name):
                continue
            if not self._project.exists(posixpath.join(self._cwd, name)):
                goals.append(name)
        return goals

    def _is_called_by_name(self, target: str, rules: list[Rule]) -> bool:
        """Whether a target is a task, rather than a helper or a file to be made."""
        if not re.fullmatch(r"\w[\w:./+-]*", target) or target.startswith("_") or target == "FORCE":
            return False
        if not any(rule.recipe or rule.prerequisites for rule in rules):
            return False
        if any(_is_generated_family(rule) for rule in rules):
            return False
        if target in self._parsed.phony or any(rule.has_help_comment for rule in rules):
            return True
        if any(rule.has_computed_targets for rule in rules):
            return False
        return not self._is_file_target(target, rules)

    def _is_file_target(self, target: str, rules: list[Rule]) -> bool:
        if "." in target or "/" in target or target in ("node_modules", "venv", "vendor"):
            return True
        for rule in rules:
            if any(_WRITES_ITS_TARGET.search(line) for line in rule.recipe):
                return True
        return self._project.is_file(posixpath.join(self._cwd, target))


def _is_generated_family(rule: Rule) -> bool:
    """Whether one rule makes many targets from a variable: `image-amd64`, `image-arm64` and so on."""
    return rule.has_computed_targets and len(rule.targets) > 3 and "-" in posixpath.commonprefix(rule.targets)


def _may_build(pattern: str, goal: str, *, is_phony: bool) -> bool:
    """Whether a target with a `%` or an unknown part may match the goal."""
    pattern_glob = as_glob(pattern)
    if "%" not in pattern:
        return pattern_glob != "*" and fnmatch.fnmatchcase(goal, pattern_glob)
    if as_glob(goal) == "*":
        return True
    if is_phony:
        return False
    if pattern == "%" and "." in goal:
        # A catch-all serves goals such as `make html`, not the source files among prerequisites.
        return False
    return fnmatch.fnmatchcase(as_glob(goal), pattern_glob.replace("%", "?*"))
