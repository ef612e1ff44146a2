"""Takes the versions of dependencies and tools out of a task or a shell script, so that raising one is no change.

Only a token that has a version's shape, in a place where a version stands, is replaced: no command can hide in one.
"""

import re
from functools import lru_cache

_PLACEHOLDER = "<version>"
_SUFFIX = r"(?:[-+.]?[A-Za-z][A-Za-z0-9]*(?:[-+.][A-Za-z0-9]+)*|(?:-[0-9a-f.]+)+)?"
_NUMBER = rf"v?\d+(?:\.(?:\d+|\*)){{0,3}}{_SUFFIX}"
_DOTTED = rf"v?\d+(?:\.(?:\d+|\*)){{1,2}}(?!\.?\d){_SUFFIX}"
_REST_OF_COMMAND = r"(?:\\\n|[^\n;&|])*"
_OPTIONS = r"(?:[ ]+[-+][\w=.-]+){0,6}"

_SHELL_FILE = re.compile(r"(\.(sh|bash|zsh|mk)|[Mm]akefile|[Jj]ustfile)$")
_SHELL_SHEBANG = re.compile(r"#!.*\b(ba|z|da|k)?sh\b")
_INLINE_METADATA = re.compile(r"^# /// script\n(?:#.*\n)+", re.MULTILINE)

# The stretches of text that name packages.
_PACKAGES = re.compile(
    rf"""
    (?: \b(?:pip[\d.]*|pipx|uv|tool|python|poetry|pdm|npm|pnpm|yarn|global|bun|corepack|go|cargo|rustup|toolchain|gem
          |brew|apt|apt-get|apk|conda|mamba|mise|asdf|nvm)
      | \$[({{](?:GO|PIP|UV|NPM|CARGO)\w*[)}}] )
        {_OPTIONS} [ ]+ (?:install|binstall|i|add|get|use|prepare) [ ] {_REST_OF_COMMAND}
    | (?: \b(?:uvx|npx|pnpx|bunx|dlx|pipx[ ]run|tool[ ]run|go[ ]run|npm[ ]exec|mise[ ](?:x|exec))
      | \$[({{]GO\w*[)}}][ ]run ) {_OPTIONS} [ ]+ [^\s;&|]+
    | --(?:with|from|spec|package) [ =] ["']? [A-Za-z@] [^\s;&|]+
    | --python [ =] [^\s;&|]+
    """,
    re.VERBOSE,
)
_VERSION_OF_PACKAGE = re.compile(
    rf"""
      (?<=[=<>@^~]) (?:[0-9a-f]{{40}}|{_NUMBER}|latest) (?![\w/])
    | (?<=[ "']) {_DOTTED} (?![\w/])
    """,
    re.VERBOSE,
)

# `ruff==0.6.0` and `example.com/tool@v1.2.3` are pins wherever they stand.
_PIN = re.compile(rf"(?<=[A-Za-z\]]==){_DOTTED}|(?<=[\w)}}]@)(?=v){_DOTTED}")
_IMAGES = re.compile(rf"\b(?:docker|podman) (?:run|pull) {_REST_OF_COMMAND}|(?:/|_IMAGE[ ?:]*= *)[\w-]+:[\w.@:-]+")
# An item of a list, such as `"pytest>=8.1",`.
_REQUIREMENT = re.compile(r"""["'][A-Za-z][\w.\[\]-]*[<>=~]=\d[\w.,<>=~*]*["'](?=[,\])]|\n *\])""")
_TOOLCHAIN = re.compile(r"(?<=cargo \+)(?:[\d.]+|nightly-[\d-]+)")
_IMAGE_TAG = re.compile(rf"(?<=[a-z]:){_DOTTED}|(?<=@sha256:)[0-9a-f]{{64}}")
# As in a make target for a tool: `bin/golangci-lint-v1.55.2`.
_IN_A_NAME = re.compile(r"(?<=[A-Za-z][-_])v?\d+\.\d+\.\d+(?!\.?\d)")
_DOWNLOAD = re.compile(r"/releases/download/[^\s;&|]+")

_ASSIGNMENT = re.compile(
    r"""
    (?<![\w.-]) (?P<name>[A-Za-z][\w.-]{0,60}) (?P<operator> ["']?[ ]*(?:[:?]*=|:-?)[ ]* )
    (?P<value> \[[\w\s"',.*-]{0,400}\] | ["']?(?:[<>=^~]{0,2}v?\d|python|pypy)[\w.+-]* )
    """,
    re.VERBOSE,
)
_VALUE = rf"""["']?(?:[<>=^~]{{0,2}}|python|pypy-?)(?>{_DOTTED})["']?"""
_VERSIONS = re.compile(rf"{_VALUE}|\[\s*(?:(?:{_VALUE}|\*\w+)(?:,\s*|\s*(?=\])))+\]")
_THREE_NUMBERS = re.compile(r"\d\.\d+\.\d")

# These go by a variable's name, in lower case.
_OWN_VERSION = re.compile(
    r"((app|project|package|pkg|release|build|image|chart|next|new|current|api|schema|db)[_-]?)?(ver|version|tag)?"
)
_SAYS_VERSION = re.compile(r".*([_-]ver|versions?|[_-]rev|pythons?|toolchain)|go|rust|ruby|php|msrv")
_NUMBERED_TOOL = re.compile(r"(node|java|jdk|llvm|clang|gcc|pnpm|npm|yarn)([_-]?(ver|version))?")


@lru_cache(maxsize=256)  # Many Actions share one script.
def without_versions(label: str, content: bytes, *, certain_only: bool) -> bytes:
    """Return a part's content less its versions. With `certain_only`, less those alone that an installer is given."""
    text = content.decode("latin-1")  # Any bytes come back as they were.
    is_task = "#" in label
    if is_task or _SHELL_FILE.search(label) or _SHELL_SHEBANG.match(text):
        text = _replaced_within(_PACKAGES, _VERSION_OF_PACKAGE, text)
        if not certain_only:
            text = _without_likely_versions(text)
    elif label.endswith(".py"):
        text = _replaced_within(_INLINE_METADATA, _VERSION_OF_PACKAGE, text)
    return text.encode("latin-1")


def label_without_version(label: str) -> str:
    """Return a part's label, less any version in the name of its task."""
    path, separator, task = label.partition("#")
    return path + separator + _IN_A_NAME.sub(_PLACEHOLDER, task)


def _without_likely_versions(text: str) -> str:
    """Take out pins, the tags of images, and the values of variables such as `RUFF_VERSION`."""
    text = _PIN.sub(_PLACEHOLDER, text)
    text = _replaced_within(_REQUIREMENT, _VERSION_OF_PACKAGE, text)
    text = _TOOLCHAIN.sub(_PLACEHOLDER, text)
    text = _replaced_within(_IMAGES, _IMAGE_TAG, text)
    text = _replaced_within(_DOWNLOAD, re.compile(r"\d+\.\d+\.\d+"), text)
    text = _ASSIGNMENT.sub(_variable_without_version, text)
    return _IN_A_NAME.sub(_PLACEHOLDER, text)


def _replaced_within(stretch: re.Pattern[str], version: re.Pattern[str], text: str) -> str:
    return stretch.sub(lambda match: version.sub(_PLACEHOLDER, match[0]), text)


def _variable_without_version(variable: re.Match[str]) -> str:
    if _is_version_of_tool(variable["name"].lower(), variable["value"]):
        return variable["name"] + variable["operator"] + _PLACEHOLDER
    return variable[0]


def _is_version_of_tool(name: str, value: str) -> bool:
    if _OWN_VERSION.fullmatch(name):
        return False
    if _NUMBERED_TOOL.fullmatch(name) and re.fullmatch(rf"[\"']?{_NUMBER}", value):
        return True
    if not _VERSIONS.fullmatch(value):
        return False
    # Two numbers may as well be a threshold.
    return bool(_SAYS_VERSION.fullmatch(name) or _THREE_NUMBERS.search(value))
