"""Reviews as text: an overview of new Actions, and the differences of those that were approved before."""

from collections.abc import Sequence

from jevdo.commands.outline import Outline, ReachedCommand
from jevdo.commands.review import Pending
from jevdo.library.action import Action
from jevdo.report.library import changes_text
from jevdo.report.style import Style, count, one_line, visible

_SCREEN_LINES = 56
_WIDTH = 116
_LINES_PER_LIST = (12, 6, 3, 2, 1, 0)
"""For an Action's commands, and for its files. The first of these that lets the overview fit is used.

With 0, the two share a line, or join the heading."""
_LINES_FOR_IRREVERSIBLE = 6
_SHORT_TEXT_LINES = 40
_INDENT = "    "


def review_text(style: Style, pending: Sequence[Pending]) -> str:
    """Return the differences, then the overview. New Actions are also given whole, if that is short."""
    differences = full_text(style, [one for one in pending if not one.is_new])
    return "\n".join(filter(None, [differences, new_actions_text(style, pending)]))


def new_actions_text(style: Style, pending: Sequence[Pending]) -> str:
    """Return the overview of the new Actions, after their whole text if that is short."""
    new = [one for one in pending if one.is_new]
    if not new:
        return ""
    overview = _overview(style, new)
    whole = full_text(style, new)
    if whole.count("\n") <= _SHORT_TEXT_LINES:
        return f"{whole}\n{overview}\n"
    return f"{overview}\n\nThis is a summary. `jev review --full` shows every line.\n"


def full_text(style: Style, pending: Sequence[Pending]) -> str:
    """Return each part's difference from its approved text. A new Action's is all of its text."""
    shown: dict[str, str] = {}
    blocks = []
    for one in _riskiest_first(pending):
        status = style.paint("removed", "red") if one.is_removal else style.status(one.state.status)
        lines = [f"{style.paint(one.action.name, 'bold')}  {status}: {visible(one.state.reason)}"]
        if one.is_removal:
            lines += [_INDENT + visible(line) for line in _own_lines(one.action)]
        elif one.changes:
            lines.append(changes_text(style, one.action.name, one.changes, shown))
        blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)


def _riskiest_first(pending: Sequence[Pending]) -> list[Pending]:
    return sorted(pending, key=lambda one: (not one.action.is_irreversible, one.action.is_check))


def _overview(style: Style, new: Sequence[Pending]) -> str:
    lines: list[str] = []
    for limit in _LINES_PER_LIST:
        lines = []
        for one in _riskiest_first(new):
            if one.outline:
                lines += _entry(style, one.action, one.outline, limit)
        if len(lines) <= _SCREEN_LINES:
            break
    return "\n".join(lines)


def _entry(style: Style, action: Action, outline: Outline, limit: int) -> list[str]:
    if action.is_irreversible:
        limit = max(limit, _LINES_FOR_IRREVERSIBLE)
    if not limit:
        return _compact_entry(style, action, outline)
    lines = _heading(style, action, outline)
    lines += [f"{_INDENT}$ {line}" for line in _command_lines(outline.commands, limit)]
    lines += [style.paint(f"{_INDENT}# in {line}", "dim") for line in _file_lines(outline.parts, limit)]
    return lines


def _compact_entry(style: Style, action: Action, outline: Outline) -> list[str]:
    """Return an entry whose commands and files share a line, which joins the heading if it fits there."""
    lines = _heading(style, action, outline)
    details = [f"$ {line}" for line in _command_lines(outline.commands, 1)] or [""]
    files = list(dict.fromkeys(label.partition("#")[0] for label in outline.parts))
    for line in _file_lines(files, 1):
        details[-1] = f"{details[-1]}  # in {line}".strip()
    uncoloured_heading = _heading(Style(), action, outline)
    if len(details) == 1 and len(uncoloured_heading[-1] + details[0]) < _WIDTH:
        return [*lines[:-1], f"{lines[-1]}  {details[0]}".rstrip()]
    return lines + [_INDENT + line for line in details if line]


def _heading(style: Style, action: Action, outline: Outline) -> list[str]:
    """Return an Action's name and effect, with its own script and settings. These are never cut short."""
    effect = "service" if action.service and not action.is_irreversible else action.effect
    heading = f"{style.paint(action.name, 'bold')}  {style.status(effect)}"
    if outline.publishes and not action.is_irreversible:
        heading += style.paint(", but it publishes", "red")
    if any(".pre-commit-config." in label or "prek.toml#" in label for label in outline.parts):
        heading += ", may download hook tools"
    own = [visible(line) for line in _own_lines(action)]
    if len(own) == 1:
        return [f"{heading}  {own[0]}"]
    return [heading, *(_INDENT + line for line in own)]


def _own_lines(action: Action) -> list[str]:
    """Return what the definition runs, with the settings that bear on it. Projects that agree are given once."""
    projects: dict[str, list[str]] = {}
    for bound in action.bindings():
        script = "\n".join(script.strip("\n") for script in bound.run)
        if bound.ci:
            script = "the workflows' lint steps"
        settings = "; ".join(_settings(bound))
        text = f"{script}  ({settings})".strip() if settings else script
        projects.setdefault(text, []).append(bound.cwd)

    lines = []
    for text, directories in projects.items():
        if any(directories):
            text += f"  [in {', '.join(directory or '.' for directory in directories)}]"
        lines += [line for line in text.split("\n") if line.strip()]
    return lines


def _settings(action: Action) -> list[str]:
    values: dict[str, Sequence[str]] = {
        "hooks": action.hooks,
        "needs": [need.action for need in action.needs],
        "shell": [action.shell] if action.shell else [],
        "env": [f"{name}={value}" for name, value in action.env.items()],
        "env_file": action.env_files,
        "params": list(action.params),
        "accept": [f"{check.kind} {check.value}" for check in action.accept],
        "paths": action.paths,
        "writes": action.writes,
        "carry": action.carry,
        "watch": action.watch,
    }
    return [f"{key}: {', '.join(items)}" for key, items in values.items() if items]


def _command_lines(commands: Sequence[ReachedCommand], limit: int) -> list[str]:
    """Return the commands that fit, and every far-reaching one. Of the rest, the programs are named."""
    texts = [one_line(command.text) for command in commands]
    if len(texts) <= limit:
        return texts
    rows = _packed(texts, "; ")[:limit]
    rest = commands[sum(map(len, rows)) :]
    lines = ["; ".join(row) for row in rows]
    left_out = [command for command in rest if not command.is_far_reaching]
    if left_out:
        programs = ", ".join(dict.fromkeys(one_line(command.program) for command in left_out))
        lines[-1] += f" … and {count(len(left_out), 'more command')}: {programs}"
    far_reaching = [one_line(command.text) for command in rest if command.is_far_reaching]
    return lines + ["; ".join(row) for row in _packed(far_reaching, "; ")]


def _file_lines(parts: Sequence[str], limit: int) -> list[str]:
    tasks: dict[str, list[str]] = {}
    for label in parts:
        file, _, task = label.partition("#")
        tasks.setdefault(file, []).append(task.strip("()"))
    texts = []
    for file, names in tasks.items():
        texts.append(one_line(f"{file} ({', '.join(names)})" if all(names) else file))

    rows = _packed(texts, ", ")[:limit]
    lines = [", ".join(row) for row in rows]
    if left_out := len(texts) - sum(map(len, rows)):
        lines[-1] += f" … and {count(left_out, 'more file')}"
    return lines


def _packed(texts: Sequence[str], separator: str) -> list[list[str]]:
    """Return the texts in rows that fit a line. None is split."""
    rows: list[list[str]] = []
    for text in texts:
        if rows and len(separator.join([*rows[-1], text])) <= _WIDTH:
            rows[-1].append(text)
        else:
            rows.append([text])
    return rows
