"""The manual's examples are run, its links lead somewhere, and it names all of the public contract."""

import json
import re

import click
import pytest
import yaml
from support import PROJECT, Checkout

from jevdo.cli.main import jev
from jevdo.library.parsing import parse_action

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md")), *sorted(PROJECT.glob("examples/*/README.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (PROJECT / page).read_text())


def steady(text):
    """Without durations, commit ids and receipt numbers."""
    return re.sub(r"\(([\d.]+ s|[0-9a-f]{10})\)|(?<=receipt )\d+", "#", text).strip()


def replay(repo, page):
    """Run each command of a page's transcripts. In the output shown, `…` stands for any text."""
    transcripts = blocks(page, "console")
    assert transcripts
    cwd = "."
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(transcripts)):
        if re.fullmatch(r"cd \S+", command):
            cwd = command.removeprefix("cd ")
            continue
        output = steady(repo.run("bash", "-c", f"exec 2>&1; {command}", cwd=cwd).out)
        pattern = ".*".join(re.escape(part.strip("\n")) for part in steady(shown).split("…"))
        assert re.fullmatch(pattern, output, re.DOTALL), f"$ {command}\n{output}"


def test_the_readmes_example(repo, tmp_path):
    repo.git("init", "-q", "--bare", tmp_path / "remote")
    repo.git("remote", "add", "origin", tmp_path / "remote")
    repo.write(".jev/actions/test.yaml", blocks("README.md", "yaml")[0])
    repo.write("test.sh", "echo 2 tests ok\n")
    repo.approve()
    repo.jev("install")
    replay(repo, "README.md")


def test_the_readmes_first_request_picks_the_linter(repo):
    request = blocks("README.md", "sh")[0].partition("jev do ")[2].split()
    for file in PROJECT.glob(".jev/actions/*"):
        repo.write(f".jev/actions/{file.name}", file.read_bytes())
    assert [step["action"] for step in repo.jev("do", *request, "-n", "--json").json["plan"]] == ["lint"]


def test_getting_started(tmp_path, env):
    replay(Checkout(tmp_path, env), "docs/getting-started.md")
    demo = Checkout(tmp_path / "demo", env)
    assert demo.git("rev-parse", "origin/main") == demo.git("rev-parse", "HEAD")


@pytest.mark.parametrize("page", ["docs/actions.md", "docs/review.md"])
def test_transcripts(repo, page):
    replay(repo, page)


def test_the_fix_at_a_commit(repo):
    repo.write(".jev/actions/format.yaml", blocks("docs/commits.md", "yaml")[0])
    repo.approve()
    repo.commit()
    repo.jev("install")
    replay(repo, "docs/commits.md")


@pytest.mark.parametrize(
    ("page", "files"),
    [
        ("docs/from-pre-commit.md", {".pre-commit-config.yaml": "repos: []"}),
        ("docs/from-just.md", {"justfile": "# Run the tests\ntest *args:\n    pytest {{args}}\n"}),
        (
            "docs/from-husky.md",
            {
                "package.json": '{"devDependencies": {"lint-staged": "1", "@commitlint/cli": "1"}, "lint-staged": {}}',
                ".commitlintrc.json": "{}",
            },
        ),
    ],
)
def test_moving_over_gives_the_drafts_shown(repo, page, files):
    for name, content in files.items():
        repo.write(name, content)
    ran = repo.run("bash", "-ec", blocks(page, "sh")[0].replace("--all", "--all --yes"))
    assert ran.code == 0, ran.text
    for block in blocks(page, "yaml"):
        comment, _, shown = block.partition("\n")
        drafted = yaml.safe_load(repo.read(comment.removeprefix("# ")))
        assert yaml.safe_load(shown).items() <= drafted.items()


def test_the_plan_shown_for_ci_lint(repo):
    steps = [
        "uses: actions/checkout@v4",
        "run: python -m pip install ruff==0.16.0",
        "run: ruff check .; ruff format --check .",
    ]
    job = "on: push\njobs:\n  style:\n    runs-on: ubuntu-latest\n    steps:\n"
    repo.write(".github/workflows/lint.yml", job + "".join(f"      - {step}\n" for step in steps))
    replay(repo, "docs/ci.md")


def test_every_action_in_the_manual_is_valid():
    sources = [block for page in PAGES for block in blocks(page, "yaml") if re.search(r"(?m)^description:", block)]
    assert len(sources) > 5
    for source in sources:
        assert parse_action("example", "example.yaml", source.encode()).description


def commands_under(group, path):
    """Each visible command, with the words that call it."""
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands_under(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def test_every_command_is_listed_with_its_options():
    page = (PROJECT / "docs/commands.md").read_text()
    rows = re.findall(r"(?m)^\| `jev .*", page.replace("\n| | |", ""))
    for words, command in commands_under(jev, "jev"):
        listed = " ".join(row for row in rows if row.startswith(f"| `{words}"))
        assert listed, words
        for option in command.params:
            if isinstance(option, click.Option) and not option.hidden and option.opts != ["--json"]:
                assert max(option.opts, key=len) in listed, words


def keys_in(value, under=None):
    """The keys of a JSON value at any depth, or only those of the maps that stand `under` that key."""
    if isinstance(value, list):
        for item in value:
            yield from keys_in(item, under)
    elif isinstance(value, dict):
        yield from value if under is None else value.get(under, ())
        yield from keys_in(list(value.values()), under)


def code_words(*pages):
    """The words that these pages set as code."""
    text = "".join((PROJECT / "docs" / page).read_text() for page in pages)
    code = re.findall(r"(?s)```.*?```|`[^`]+`", text)
    return set(re.findall(r"[\w-]+", " ".join(code)))


@pytest.mark.parametrize(
    ("schema", "pages"), [("action", ["actions.md", "monorepos.md"]), ("config", ["commands.md", "judges.md"])]
)
def test_every_key_of_a_schema_is_documented(schema, pages):
    document = json.loads((PROJECT / f"schemas/{schema}.schema.json").read_text())
    assert set(keys_in(document, under="properties")) <= code_words(*pages)


def test_the_github_actions_inputs_and_outputs_are_documented():
    action = yaml.safe_load((PROJECT / "action.yml").read_text())
    assert {*action["inputs"], *action["outputs"]} <= code_words("github.md")


def test_every_json_field_is_documented(repo):
    repo.action("test", effect="check", run="true")
    repo.commit()
    for command in ("do test", "log --output", "list", "show test", "check", "doctor"):
        document = repo.jev(*command.split(), "--json").json
        assert set(keys_in(document)) <= code_words("commands.md"), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
