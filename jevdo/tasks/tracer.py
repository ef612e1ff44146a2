"""Follows commands into the files and tasks that they run.

`Flow` walks a shell script and hands each command to `Tracer._visit`. A command is the repository's own program, a
call to a task runner, a wrapper around another command, or an outside tool. The first three lead to more code, which
is walked in its turn; an outside tool ends the path and is classified by its words.
"""

import posixpath
from collections.abc import Collection, Sequence
from functools import partial

from jevdo.enums import Trait
from jevdo.errors import Invalid
from jevdo.files import decode
from jevdo.shell.flow import MAX_NESTING, Flow
from jevdo.shell.interpreters import PYTHON, SHELL, SUFFIXES, Program, interpreted, language_of
from jevdo.shell.launchers import Launch, peel, program
from jevdo.shell.parse import ShellCommand, file_behind, is_literal, syntax, with_braces
from jevdo.shell.scope import Scope, Start, absolute, relative
from jevdo.shell.traits import HARMLESS, is_publishing_name, traits
from jevdo.shell.wrappers import fed_commands, inner_scripts, package_binary
from jevdo.tasks import languages, locate, runners
from jevdo.tasks.collector import Collector, PlacedCommand
from jevdo.tasks.project import MAX_PARSED_BYTES, Project
from jevdo.tasks.sources import holds_test_cases, is_application, is_helper, is_test, is_tooling
from jevdo.tasks.task_tracer import TaskTracer
from jevdo.tasks.worklist import Worklist
from jevdo.tools.programs import programs_that

# In characters. A longer script is walked once for a whole project, and not at all where it is not reached.
LONG_SCRIPT = 6000
# In place of a language: the text is not parsed, only searched for the names of scripts.
_PLAIN_TEXT = "plain text"
_CREATES_NO_FILES = HARMLESS | {Trait.LINTS, Trait.HISTORY}
# Generated launchers. They are implementation, but their arguments say what happens.
_BUILD_WRAPPERS = ("gradlew", "mvnw")


class Tracer:
    """Makes one trace, which does not enter the `skipped` programs.

    With `cache_long_scripts`, what a long script leads to is kept for the project's other traces.
    """

    def __init__(self, project: Project, *, skipped: Collection[str] = (), cache_long_scripts: bool = True) -> None:
        self.collector = Collector(project.max_commands)
        self._project = project
        self._skipped = skipped
        self._cache_long_scripts = cache_long_scripts and not skipped
        self._flow = Flow(self._visit, partial(locate.glob_outside_tests, project))
        self._worklist = Worklist()
        self._tasks = TaskTracer(self.collector, self._worklist, self._follow_code)
        self._nesting = 0
        # An absent file is reported only in the first script, and until a command may have created it.
        self._reports_missing = False

    def trace_script(self, script: str, language: str, scope: Scope, *, shell: str | None = None) -> None:
        """Follow a script. `shell` is the command that runs it, which may itself be a file of the repository."""
        self._reports_missing = True
        shell_program = (shell or "").partition(" ")[0]
        if "/" in shell_program:
            self._execute(shell_program, scope)
        self._follow_code(script, language, scope)
        self._reports_missing = False
        self._worklist.drain()

    def trace_file(self, path: str, cwd: str = "") -> None:
        """Follow a file if it is code, and otherwise only count it."""
        data = self._project.read(path)
        if data is None:
            return
        if data.startswith(b"#!") or posixpath.splitext(path)[1] in SUFFIXES:
            self._follow_file(path, Scope(cwd))
        else:
            self.collector.add_file(path, data)
        self._worklist.drain()

    # Commands

    def _visit(self, command: ShellCommand, scope: Scope) -> None:
        """Take one command as it is written in a script."""
        self.collector.count_step()
        if command.env:
            scope = _with_variables(scope, command.env)
        if not scope.unreachable:
            self.collector.commands[command] = None
            self.collector.leads.commands[PlacedCommand(command, scope.cwd or "", scope.file)] = None
        for path in locate.preloaded(self._project, scope):
            self._count_whole(path, scope)
        self._follow_command(command, scope)
        if _may_create_files(command):
            self._reports_missing = False

    def _follow_command(self, command: ShellCommand, scope: Scope) -> None:
        name, *arguments = command.words
        if name in ("source", ".") and arguments:
            self._source(arguments[0], arguments[1:], scope)
        elif name == "eval" and arguments:
            self._follow_shell(" ".join(arguments), scope)
        elif name == "trap" and arguments:
            self._follow_shell(arguments[0], scope)
        else:
            self._follow_program(command, scope)

    def _follow_program(self, command: ShellCommand, scope: Scope) -> None:
        """Try each kind of command in turn. A step returns True when the code that it found says it all."""
        if self._follow_own_program(command, scope):
            return
        name = command.words[0]
        if is_literal(name) and not scope.unreachable:
            self.collector.tools.add(locate.tool_name(name, scope))
        if self._follow_task_runner(command, scope):
            return
        if self._follow_wrapper(command, scope):
            return
        self._follow_outside_tool(command, scope)

    def _follow_own_program(self, command: ShellCommand, scope: Scope) -> bool:
        """Follow a program that is a file of the repository."""
        name = command.words[0]
        is_path = "/" in name or file_behind(name)
        word = name if is_path else locate.on_path(self._project, name, scope)
        if word is None:
            return False
        if program(name) in _BUILD_WRAPPERS:
            inner = scope.fork()
            inner.unreachable = True
            self._execute(word, inner, arguments=command.words[1:])
            return False
        return self._execute(word, scope, arguments=command.words[1:])

    def _follow_task_runner(self, command: ShellCommand, scope: Scope) -> bool:
        """Follow a call such as `make test` into its tasks."""
        self._project.opened = set()
        runner_scope = scope.fork()  # `task build NAME=value` sets a variable for the tasks alone.
        try:
            calls = runners.calls(self._project, command.words, runner_scope)
        except Invalid:
            # The runner may accept what the reader could not, so every file that was opened on the way counts whole.
            for path in sorted(self._project.opened):
                self._count_whole(path, scope)
            return False

        runs_tasks = False
        for call in calls:
            has_tasks = self._tasks.follow(call, runner_scope.spawn())
            if has_tasks and not call.incidental:
                runs_tasks = True
        if runs_tasks and not scope.unreachable and Trait.PUBLISHES in traits(command):
            self.collector.named_as_publishing = True
        return runs_tasks

    def _follow_wrapper(self, command: ShellCommand, scope: Scope) -> bool:
        """Follow a wrapper, a launcher or an interpreter to what it runs."""
        if scripts := inner_scripts(command.words):
            for script in scripts:
                self._follow_shell(script, scope.spawn())
            return True
        if launch := peel(command.words) or package_binary(command.words):
            self._follow_launcher(launch, command, scope)
            return True
        if sources := locate.compiled_and_run(self._project, command.words, scope):
            return all(self._execute(absolute(path), scope) for path in sources)
        if run := interpreted(command.words):
            return self._follow_interpreter(run, command, scope)
        return False

    def _follow_launcher(self, launch: Launch, command: ShellCommand, scope: Scope) -> None:
        """Follow the command behind `env`, `sudo`, `uv run`, `python -m` and the like."""
        if launch.launcher in programs_that(Trait.SYSTEM) and not scope.unreachable:
            self.collector.traits.add(Trait.SYSTEM)
        if launch.launcher == "python -m":
            module = locate.python_module(self._project, launch.words[0], scope)
            if module:
                self._execute(absolute(module), scope, language=PYTHON, arguments=launch.words[1:])
                return

        inner = _with_variables(scope, launch.env)
        if launch.directory:
            inner.cwd = relative(launch.directory, scope.cwd or "") if is_literal(launch.directory) else None
        for words in fed_commands(launch, command):
            self._follow_command(command._replace(words=words), inner)

    def _follow_interpreter(self, run: Program, command: ShellCommand, scope: Scope) -> bool:
        """Follow the file or the inline code that `bash`, `python` or `node` is given."""
        for preload in run.preloads:
            if preload.startswith((".", "/")):
                self._execute(preload, scope, language=run.language)
        if run.file:
            return self._execute(run.file, scope, language=run.language, arguments=run.arguments)

        code = run.code or command.stdin
        if not code:
            return False
        if file_behind(code):
            return self._execute(code, scope, language=run.language)
        inner = scope.spawn()
        inner.pass_arguments(run.arguments)
        self._follow_code(code, run.language, inner)
        # Only shell is understood in full. Inline code in another language may do anything.
        return run.language == SHELL

    def _follow_outside_tool(self, command: ShellCommand, scope: Scope) -> None:
        """Classify a command by its words, and count any code of the repository that it is given."""
        command_traits = traits(command)
        self.collector.add_traits(command, command_traits, scope)
        if not scope.unreachable:
            placed = PlacedCommand(command, scope.cwd or "", scope.file, scope.starts_application)
            self.collector.leads.outside_commands[placed] = None

        name, *arguments = command.words
        if arguments and not is_literal(name) and "/" not in name:
            # In `$RUNNER ./x.sh`, the variable may hold a launcher, or nothing.
            inner = scope.spawn()
            inner.unreachable = True
            self._worklist.defer(self._follow_command, command._replace(words=tuple(arguments)), inner)
        for path in locate.code_given_to_tool(self._project, command.words, scope, command_traits):
            self._count_whole(path, scope)

    # Files

    def _execute(self, word: str, scope: Scope, *, language: str = "", arguments: Sequence[str] = ()) -> bool:
        """Queue the files that an executed word may name, and return whether there are any."""
        paths = locate.executed_files(self._project, word, scope, language)
        if not paths:
            # What an interpreter is given may be code, or the value of an option that jev does not know.
            if language in ("", SHELL) or posixpath.splitext(word)[1] in SUFFIXES:
                self._report_missing(word, scope)
            return False
        for path in paths:
            self._worklist.defer(self._follow_file, path, scope.spawn(), language=language, arguments=arguments)
        if not scope.unreachable and is_publishing_name(word):
            self.collector.named_as_publishing = True
        return True

    def _report_missing(self, word: str, scope: Scope) -> None:
        if not self._reports_missing:
            return
        if path := locate.missing_file(self._project, word, scope):
            self.collector.missing[path] = None

    def _source(self, word: str, arguments: Sequence[str], scope: Scope) -> None:
        """Follow a sourced file at once, and in the caller's scope: what it sets is seen by the next commands."""
        paths = locate.executed_files(self._project, word, scope, SHELL)
        if not paths:
            self._report_missing(word, scope)
        for path in paths:
            text = self._add_file(path)
            if not text:
                continue
            if scope.unreachable and len(text) > LONG_SCRIPT:
                self._count_as_text(path, scope)
                continue
            with self._worklist.returning():
                if self._worklist.first_visit(("source", path, scope.file), scope, arguments):
                    self._follow_sourced(path, text, arguments, scope)

    def _follow_sourced(self, path: str, text: str, arguments: Sequence[str], scope: Scope) -> None:
        """`$0` stays the caller's, and so does `$1` unless arguments are given. `$BASH_SOURCE` becomes `path`."""
        caller = scope.file
        callers_arguments = scope.arguments()
        scope.variables["0"] = scope.lookup("0") or []
        scope.file = path
        if arguments:
            scope.pass_arguments(arguments)
        self._follow_shell(text, scope)
        if arguments:
            scope.pass_arguments(callers_arguments)
        scope.file = caller

    def _count_whole(self, path: str, scope: Scope) -> None:
        """Count a file that may be run, with all that it leads to. It adds nothing to the traits."""
        if locate.is_script(self._project, path):
            inner = scope.spawn()
            inner.unreachable = True
            self._worklist.defer(self._follow_file, path, inner)
        else:
            self._count_as_text(path, scope)

    def _count_as_text(self, path: str, scope: Scope) -> None:
        """Count a file, and the scripts that it names, without walking it."""
        self._worklist.defer(self._follow_file, path, Scope(scope.cwd, unreachable=True), language=_PLAIN_TEXT)

    def _add_file(self, path: str) -> str | None:
        """Count a file as implementation. Return its text, unless it is binary or too large to parse."""
        data = self._project.read(path) or b""
        self.collector.add_file(path, data)
        if len(data) > MAX_PARSED_BYTES or b"\0" in data:
            return None
        return decode(data)

    def _follow_file(self, path: str, scope: Scope, *, language: str = "", arguments: Sequence[str] = ()) -> None:
        """Follow a file that runs as a process of its own. Without `language`, its name or first line tells."""
        if path in self._skipped or not self._worklist.first_visit(path, scope, arguments):
            return
        text = self._add_file(path)
        is_readable = text is not None
        text = text or ""
        language = language or language_of(path, text)
        if language not in (SHELL, _PLAIN_TEXT):
            self._note_if_input(path, scope)

        # A shell script is classified by its commands, and any other program as a whole.
        if not scope.unreachable and (language != SHELL or not is_readable):
            words = (path, *arguments)
            self.collector.add_traits(
                ShellCommand(words, " ".join(words)), languages.program_traits(words, text), scope
            )

        scope.file = path
        scope.variables.pop("0", None)
        scope.pass_arguments(arguments)
        if len(text) > LONG_SCRIPT and language in (SHELL, _PLAIN_TEXT):
            self._follow_long_script(text, language, scope)
        else:
            self._follow_code(text, language, scope)

    def _note_if_input(self, path: str, scope: Scope) -> None:
        """Note a program that is the project's everyday work: a test, or the application that `start` runs."""
        leads = self.collector.leads
        if (is_test(path) or holds_test_cases(self._project, path)) and not is_tooling(posixpath.dirname(path)):
            leads.inputs.add(path)
        if not scope.starts_application:
            return
        if is_application(self._project, path):
            leads.inputs.add(path)
        if not is_helper(path):
            leads.started.add(path)

    def _follow_long_script(self, text: str, language: str, scope: Scope) -> None:
        if scope.unreachable:
            # Only its files are wanted, and a search for their names is far quicker than a walk.
            language = _PLAIN_TEXT
        if self._cache_long_scripts:
            self.collector.merge(self._project.cached(_trace_alone, text, language, scope.as_seen_by(text)))
        else:
            self._follow_code(text, language, scope)

    def _follow_import(self, path: str, language: str, scope: Scope) -> None:
        without_variables = scope.fork()
        without_variables.variables = {}
        if not self._worklist.first_visit(("import", path), without_variables):
            return
        inner = scope.spawn()
        inner.file = path
        self._follow_code(self._add_file(path) or "", language, inner)

    # Code

    def _follow_code(self, text: str, language: str, scope: Scope) -> None:
        """Follow the whole text of a program, in any language."""
        if language == SHELL:
            self._follow_shell(text, scope, whole_process=True)
        elif language == _PLAIN_TEXT:
            self._count_mentioned(text, scope)
        else:
            references = self._project.cached(languages.references, text, language, scope.file, scope.cwd or "")
            for path in references.imports:
                self._worklist.defer(self._follow_import, path, language, scope)
            for script in references.scripts:
                self._worklist.defer(self._follow_shell, script, scope.spawn())

    def _follow_shell(self, script: str, scope: Scope, *, whole_process: bool = False) -> None:
        """Walk shell text: all that a process runs, or a piece within a running script."""
        if self._nesting >= MAX_NESTING:
            self._worklist.defer(self._follow_shell, script, scope.fork(), whole_process=whole_process)
            return
        script = with_braces(script)
        self._nesting += 1
        if whole_process:
            self._flow.run(script, scope)
        else:
            self._flow.include(script, scope)
        self._nesting -= 1
        if syntax(script).has_error:
            self._count_mentioned(script, scope)

    def _count_mentioned(self, text: str, scope: Scope) -> None:
        """Count every script that a text names. In text that could not be understood, any of them may be run."""
        for path in locate.mentioned(self._project, text, scope):
            self._count_whole(path, scope)


def _with_variables(scope: Scope, variables: Sequence[tuple[str, str]]) -> Scope:
    inner = scope.fork()
    for name, value in variables:
        inner.variables[name] = [value]
    return inner


def _may_create_files(command: ShellCommand) -> bool:
    if command.writes:
        return True
    command_traits = traits(command)
    is_unknown = not command_traits
    return is_unknown or not command_traits <= _CREATES_NO_FILES


def _trace_alone(project: Project, text: str, language: str, start: Start) -> Collector:
    """Trace a script apart from its caller. Many tasks call the same vendored script in the same way."""
    tracer = Tracer(project, cache_long_scripts=False)
    tracer.trace_script(text, language, start.scope())
    return tracer.collector
