"""Damaged task files and scripts never crash a trace or an import."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from routes import BY_PROGRAM, READ_ONLY

from jevdo.importers.drafts import find_drafts
from jevdo.tasks.project import Project
from jevdo.tasks.trace import follow

ROUTES = [route for routes in (*BY_PROGRAM.values(), READ_ONLY) for route in routes.values() if route[1]]
NOISE = st.sampled_from(["", *"(){}[]$\"'`:=#\\\n\t %*@,.-/\0é", "{{", "}}", "$(", "..", ":=", "\ufeff"])
KEYS = "a default cmd cmds deps task run env vars dir cwd include includes tasks scripts args commands name path hooks"
VALUES = st.recursive(
    st.sampled_from(["a", "", "./a b", "*", 1, True]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
    max_leaves=8,
)
SHAPES = [
    ("task a", "Taskfile.yml", "{{tasks: {{a: {0}}}, includes: {0}, vars: {0}}}"),
    ("npm run a -ws", "package.json", '{{"scripts": {{"a": "wireit"}}, "wireit": {0}, "workspaces": {0}}}'),
    ("pre-commit run", ".pre-commit-config.yaml", "repos: [{0}, {{hooks: {0}}}]"),
    ("poe a", "pyproject.toml", "[tool.poe]\ninclude = {1}\ntasks.a = {1}"),
    ("pdm run a", "pyproject.toml", "[tool.pdm.scripts]\na = {1}\n_ = {1}"),
    ("hatch run a:a", "hatch.toml", "envs.default = {1}\nenvs.a.scripts.a = {1}"),
    ("tox -e a", "tox.toml", "env_list = {1}\nenv.a.commands = {1}\nenv_run_base = {1}"),
    ("mise run a", "mise.toml", "tasks.a = {1}\nenv = {1}\ntask_config = {1}"),
    ("pixi run a", "pixi.toml", "tasks.a = {1}\nfeature = {1}"),
]


@pytest.fixture
def read_with(repo):
    snapshot = repo.snapshot()

    def read(command, files):
        written = [repo.write(path, text.encode()) for path, text in files.items()]
        try:
            drafts, _ = find_drafts(Project(snapshot), "", "", has_ci_lint=False)
            assert all(draft.keys["description"].strip() for draft in drafts)
            assert {part.path for part in follow(snapshot, command).parts} <= set(files)
        finally:
            for file in written:
                file.unlink()

    return read


@settings(max_examples=400)
@given(data=st.data())
def test_damaged_text(read_with, data):
    command, files = data.draw(st.sampled_from(ROUTES))
    path = data.draw(st.sampled_from(sorted(files)))
    text = files[path][:400]
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(NOISE) + text[at + data.draw(st.integers(0, 4)) :]
    read_with(command, files | {path: text})


@settings(max_examples=300)
@given(shape=st.sampled_from(SHAPES), value=VALUES)
def test_values_of_the_wrong_shape(read_with, shape, value):
    command, path, template = shape
    read_with(command, {path: template.format(json.dumps(value), json.dumps(value, separators=(", ", " = ")))})
