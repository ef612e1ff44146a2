"""Splits a makefile, and those that it includes, into rules and settings."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from jevdo.errors import Invalid
from jevdo.shell.parse import is_literal
from jevdo.shell.scope import absolute
from jevdo.tasks.project import Project, malformed
from jevdo.tasks.readers.make_files import FileAccess
from jevdo.tasks.readers.make_settings import SettingClassifier, computed_names
from jevdo.tasks.readers.make_variables import Variables, split_outside_brackets
from jevdo.tasks.settings import Setting, Settings
from jevdo.tasks.shell_text import as_glob

_MODIFIERS = r"(?:(?:export|override|private)\s+)*"
_ASSIGNMENT = re.compile(_MODIFIERS + r"(?P<name>[^\s:=#?+!]+)\s*(?P<operator>:{0,3}=|[?+!]=)\s*(?P<value>.*)", re.S)
_DEFINE = re.compile(_MODIFIERS + r"define\s+(?P<name>[^\s=:?+]+)")
_CONDITIONAL = re.compile(r"(?P<keyword>ifn?eq|ifn?def|else|endif)\b(?![-:])")
_INCLUDE = re.compile(r"(?:-|s)?include\s+(?P<names>[^:=].*)")
_DIRECTIVE = re.compile(r"(export|unexport|vpath|undefine|load)\b|\$[({]")
_SPECIAL_TARGET = re.compile(r"\.(?!DEFAULT\b)[A-Z_]+")
_COMMENT_START = re.compile(r"(?<![\\$])#")
_CONTINUATION = re.compile(r"\s*\\\n\s*")
_BANNER = re.compile(r"===|---|\*\*\*")

# The variables that are set on make's command line.
Overrides = tuple[tuple[str, str], ...]


class Rule(NamedTuple):
    file: str
    targets: list[str]
    has_computed_targets: bool
    prerequisites: list[str]
    static_pattern: str
    """`%.o` in `$(OBJECTS): %.o: %.c`."""
    variables: dict[str, str]
    """Set by `target: NAME = value`."""
    recipe: list[str]
    text: list[str]
    """The lines to review: as written, without comments, under the conditions that they stand in."""
    help: str
    has_help_comment: bool
    """Whether it has a `##` comment, as `make help` recipes look for."""


class ParsedMakefile(NamedTuple):
    """Shared between traces, and so never changed."""

    rules: Mapping[str, list[Rule]]
    """By target."""
    patterns: list[str]
    """The targets with a `%` or an unknown part."""
    phony: set[str]
    phony_help: Mapping[str, str]
    """The comment beside `.PHONY: target`, by target."""
    settings: Mapping[str, Settings]
    """For each file, what stands outside its rules."""
    variables: Variables
    exported: tuple[tuple[str, str], ...]
    included: list[str]
    startup_scripts: list[str]
    """The commands that run while make reads the file."""
    generates_rules: bool
    one_shell: bool


def parse(project: Project, path: str, cwd: str, overrides: Overrides) -> ParsedMakefile:
    return _Parser(FileAccess(project, cwd), dict(overrides)).parse(path)


class _MakeLine(NamedTuple):
    """A line with its continuations."""

    path: str
    number: int
    raw: str
    code: str
    """Joined into one line, without its comment."""
    comment: str | None
    """What follows the `#`."""

    def error(self, message: str) -> Invalid:
        return malformed(self.path, message, self.number)


def _logical_lines(path: str, text: str) -> Iterator[_MakeLine]:
    number = 1
    for raw in re.split(r"(?<!\\)\n", text):
        code, *comment = _COMMENT_START.split(_CONTINUATION.sub(" ", raw), maxsplit=1)
        yield _MakeLine(path, number, raw, code.strip(), comment[0] if comment else None)
        number += raw.count("\n") + 1


class _Parser:
    """Reads both arms of every conditional, since either may apply on some machine."""

    def __init__(self, files: FileAccess, overrides: Mapping[str, str]) -> None:
        self._files = files
        self._variables = Variables(files, overrides)
        self._rules: dict[str, list[Rule]] = {}
        self._settings: dict[str, list[Setting]] = {}
        self._classifier = SettingClassifier()
        # By file, the pieces of rules and conditions that reach beyond their own targets.
        self._rule_settings: dict[str, list[Setting]] = {}
        self._phony: set[str] = set()
        self._phony_help: dict[str, str] = {}
        self._exports: dict[str, None] = {}
        self._included: list[str] = []
        self._startup_scripts: list[str] = []
        self._generates_rules = False
        self._one_shell = False
        self._errors: list[Invalid] = []
        # The conditionals that are open, and those that the current rule's text last named.
        self._conditions: list[str] = []
        self._noted_conditions = ""

    def parse(self, path: str) -> ParsedMakefile:
        self._read_file(path)
        if self._errors:
            # Raised only now, when every include has been opened: those files then count whole.
            raise self._errors[0]
        exported = tuple((name, self._variables.expand(f"$({name})")) for name in self._exports)
        shell = self._variables.expand("$(SHELL)", undefined="")
        return ParsedMakefile(
            rules=self._rules,
            patterns=[target for target in self._rules if "%" in target or not is_literal(target)],
            phony=self._phony,
            phony_help=self._phony_help,
            settings={path: self._settings_of(path) for path in self._settings},
            variables=self._variables,
            exported=exported,
            included=self._included,
            startup_scripts=[*self._startup_scripts, shell],
            generates_rules=self._generates_rules,
            one_shell=self._one_shell,
        )

    def _settings_of(self, path: str) -> Settings:
        entries = self._settings[path]
        text = "\n".join(entry.text for entry in entries)
        return Settings(text, entries + self._rule_settings.get(path, []))

    def _note_if_acting(self, path: str, text: str) -> None:
        if "$" in text and self._classifier.acts(text):
            self._rule_settings.setdefault(path, []).append(Setting(text, uses=computed_names(text)))

    def _read_file(self, path: str) -> None:
        self._settings[path] = []
        self._variables.assign("MAKEFILE_LIST", "+=", absolute(path))
        conditions_at_start = len(self._conditions)
        rule: Rule | None = None
        comments_above: list[str] = []

        lines = _logical_lines(path, self._files.text(path))
        for line in lines:
            if rule and line.raw.startswith(self._recipe_prefix()):
                self._add_recipe_line(rule, line.raw[1:])
            elif not line.code and line.comment is not None:
                comments_above.append(f"#{line.comment}")
            elif not line.code:
                comments_above = []
            elif conditional := _CONDITIONAL.match(line.code):
                self._read_conditional(line, conditional["keyword"])
            elif define := _DEFINE.match(line.code):
                self._read_define(line, define["name"], lines)
            elif line.code.startswith(".PHONY"):
                # The comments above it are kept for the rule that follows.
                rule = self._read_rule(line, comments_above)
            elif self._read_setting(line):
                rule = None
                comments_above = []
            else:
                rule = self._read_rule(line, comments_above)
                comments_above = []

        if len(self._conditions) != conditions_at_start:
            raise malformed(path, "an `if` has no `endif`")

    def _read_conditional(self, line: _MakeLine, keyword: str) -> None:
        self._note_if_acting(line.path, line.code)
        if keyword.startswith("if"):
            self._conditions.append(line.code)
        elif not self._conditions:
            raise line.error(f"`{keyword}` without an `if`")
        elif keyword == "else":
            self._conditions[-1] += f" {line.code}"
        else:
            self._conditions.pop()

    # Settings

    def _read_define(self, header: _MakeLine, name: str, following: Iterator[_MakeLine]) -> None:
        """Read a variable of several lines, taking them from `following` up to its `endef`."""
        body: list[str] = []
        depth = 1
        for line in following:
            if _DEFINE.match(line.raw.strip()):
                depth += 1
            elif line.raw.partition("#")[0].strip() == "endef":
                depth -= 1
            if depth == 0:
                self._variables.assign(name, "=", "\n".join(body), conditional=bool(self._conditions))
                text = self._under_conditions("\n".join([header.code, *body, "endef"]))
                operator = header.code.rpartition(name)[2].strip() or "="
                setting = self._classifier.variable(text, header.code, name, operator, "\n".join(body))
                self._settings[header.path].append(setting)
                return
            body.append(line.raw)
        raise malformed(header.path, f"`define {name}` has no `endef`")

    def _read_setting(self, line: _MakeLine) -> bool:
        """Read an assignment, an include, a special target or a directive. Return False for any other line."""
        code = line.code
        assignment = _ASSIGNMENT.fullmatch(code)
        include = _INCLUDE.fullmatch(code)
        is_special_target = _SPECIAL_TARGET.fullmatch(code.partition(":")[0].strip())
        if not (assignment or include or is_special_target):
            is_rule = len(split_outside_brackets(code, ":")) > 1
            if is_rule or not _DIRECTIVE.match(code):
                return False
            if "eval" in code:
                self._generates_rules = True

        self._add_setting(line, assignment)
        if code.startswith(".ONESHELL"):
            self._one_shell = True
        if "shell" in code:
            # Behind the shell's `:`, only the `$(shell ...)` calls of the text are commands.
            text = assignment["value"] if assignment else code
            self._startup_scripts.append(f": {self._variables.expand(text)}")
        if assignment:
            self._assign(assignment, export=code.startswith("export"))
        elif include:
            self._include(include["names"])
        return True

    def _add_setting(self, line: _MakeLine, assignment: re.Match[str] | None) -> None:
        text = self._under_conditions(line.code)
        if assignment:
            setting = self._classifier.variable(text, line.code, *assignment.group("name", "operator", "value"))
        else:
            setting = self._classifier.directive(text, line.code)
        self._settings[line.path].append(setting)

    def _under_conditions(self, text: str) -> str:
        if self._conditions:
            return f"when {' / '.join(self._conditions)}: {text}"
        return text

    def _assign(self, assignment: re.Match[str], *, export: bool) -> None:
        name = self._variables.expand(assignment["name"])
        self._variables.assign(name, assignment["operator"], assignment["value"], conditional=bool(self._conditions))
        if export or name == "PATH":
            self._exports[name] = None
        if assignment["operator"] == "!=":
            self._startup_scripts.append(self._variables.expand(assignment["value"]))

    def _include(self, names: str) -> None:
        for name in self._variables.words(names):
            self._included.append(name)
            is_wholly_unknown = not as_glob(name).strip("*/")
            if is_wholly_unknown:
                continue
            for path in self._files.paths(name):
                if path not in self._settings:
                    self._read_file(path)

    # Rules

    def _read_rule(self, line: _MakeLine, comments_above: list[str]) -> Rule | None:
        """Read a rule's first line. Return the rule, if a recipe may follow."""
        header, *inline_recipe = split_outside_brackets(line.code, ";", limit=1)
        sides = split_outside_brackets(header.replace("::", ":").replace("&:", ":"), ":", limit=1)
        if len(sides) < 2:
            self._errors.append(line.error("this is no rule or assignment; a recipe's lines start with a tab"))
            return None
        left = sides[0]
        right = sides[1].strip()
        targets = self._variables.words(left)
        if targets == [".PHONY"]:
            self._declare_phony(self._variables.words(right), line.comment)
            return None

        variables = {}
        static_pattern = ""
        prerequisites = ""
        if assignment := _ASSIGNMENT.fullmatch(right):
            variables[assignment["name"]] = assignment["value"]
            header = line.code  # A `;` is part of the value.
            if "%" in left:
                # It applies to all targets that match, also those with rules of their own.
                setting = self._classifier.variable(header, right, *assignment.group("name", "operator", "value"))
                self._rule_settings.setdefault(line.path, []).append(setting)
        else:
            *before, prerequisites = split_outside_brackets(right, ":", limit=1)
            static_pattern = before[0].strip() if before else ""
            for word in split_outside_brackets(f"{left} {prerequisites}", " "):
                self._note_if_acting(line.path, word)

        comments = _help_comments(line, comments_above)
        rule = Rule(
            file=line.path,
            targets=[_unescape(target).removeprefix("./") for target in targets],
            has_computed_targets="$" in left,
            prerequisites=[_unescape(name) for name in self._variables.words(prerequisites.replace("|", " "))],
            static_pattern=static_pattern,
            variables=variables,
            recipe=[],
            text=[],
            help="\n".join(comment.strip("# \t") for comment in comments if not _BANNER.search(comment)),
            has_help_comment=any(comment.startswith("##") for comment in comments),
        )
        self._noted_conditions = ""
        self._add_rule_text(rule, header)
        if inline_recipe and not assignment:
            self._add_recipe_line(rule, line.raw.partition(";")[2])
        for target in rule.targets:
            self._rules.setdefault(target, []).append(rule)
        return rule

    def _declare_phony(self, targets: list[str], comment: str | None) -> None:
        self._phony.update(targets)
        if comment and len(targets) == 1:
            self._phony_help[targets[0]] = comment.strip("# \t")

    def _recipe_prefix(self) -> str:
        return self._variables.expand("$(.RECIPEPREFIX)", undefined="")[:1] or "\t"

    def _add_recipe_line(self, rule: Rule, text: str) -> None:
        if text.strip():
            rule.recipe.append(text)
            self._add_rule_text(rule, f"\t{text}")

    def _add_rule_text(self, rule: Rule, text: str) -> None:
        """Add a line to review, after one that names its conditions where they differ from the previous line's."""
        conditions = " / ".join(self._conditions)
        if conditions != self._noted_conditions:
            rule.text.append(f"when {conditions or 'always'}")
            self._noted_conditions = conditions
        rule.text.append(text)


def _help_comments(line: _MakeLine, comments_above: list[str]) -> list[str]:
    """Return the comment beside a rule, or else those above it. `##@` starts a section's heading."""
    if line.comment:
        return [f"#{line.comment}"]
    return [comment for comment in comments_above if not comment.startswith("##@")]


def _unescape(name: str) -> str:
    return name.replace("\\:", ":")
