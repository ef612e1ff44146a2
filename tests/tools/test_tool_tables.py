"""The tables of tools: one entry teaches every part of jev, and reading them costs no parsing."""

import re
import shutil
import sys

import pytest
from support import PROJECT

from jevdo.enums import Trait
from jevdo.selection.language.lexicon import lexicon
from jevdo.shell.traits import traits
from jevdo.tools import ecosystems, programs
from jevdo.tools.loading import load

LINTER, MANAGER = re.findall(r"```toml\n(.*?)```", (PROJECT / "docs/architecture.md").read_text(), re.DOTALL)

WORKFLOW = """
    on: push
    jobs:
      main:
        runs-on: ubuntu-latest
        steps:
          - uses: actions/checkout@v4
          - run: tidybot scan src
"""


@pytest.fixture
def teach(repo, tmp_path):
    """Give the repository a copy of jev, and return the function that adds an entry to one of its tables."""
    package = shutil.copytree(PROJECT / "jevdo", tmp_path / "source/jevdo")
    repo.env["PYTHONPATH"] = str(package.parent)

    def add(table, entry):
        with open(package / "tools" / table, "a") as file:
            file.write(f"\n{entry}")

    return add


def traits_in(repo, command):
    program = "import sys; from jevdo.shell.traits import traits; print(*sorted(traits(sys.argv[1])))"
    return repo.run(sys.executable, "-c", program, command).out.strip()


def ci_roles(repo):
    return [step["role"] for step in repo.jev("ci", "lint", "--dry-run", "--json").json.get("steps", [])]


def test_the_manuals_linter_is_seen_by_traits_init_ci_and_the_selector(repo, teach):
    repo.write("Makefile", ".PHONY: alpha beta\nalpha:\n\ttidybot scan\nbeta:\n\ttidybot scan --mend\n")
    repo.write(".github/workflows/main.yml", WORKFLOW)
    repo.action("gamma", description="Run tidybot", effect="check", run="tidybot scan src")
    repo.commit()
    assert traits_in(repo, "tidybot scan") == ""
    assert "check" not in ci_roles(repo)
    assert repo.jev("do", "--dry-run", "run the linter").code == 3

    teach("tools.toml", LINTER)

    assert traits_in(repo, "uv run tidybot scan") == "lints"
    assert "check" in ci_roles(repo)
    chosen = repo.jev("do", "--dry-run", "run the linter")
    assert chosen.code == 0
    assert "gamma" in chosen.text
    repo.jev("init")
    alpha = repo.read(".jev/actions/alpha.yaml")
    assert "description: Lint the code (alpha) with tidybot" in alpha
    assert "effect: check" in alpha
    assert "effect: change" in repo.read(".jev/actions/beta.yaml")


def test_the_manuals_package_manager_is_seen_by_traits_init_and_the_selector(repo, teach):
    repo.write("pyproject.toml", "[tool.pytest]\n")
    repo.write("parcelpost.lock", 'name = "pytest"\n')
    repo.commit()

    teach("ecosystems.toml", MANAGER)

    assert traits_in(repo, "parcelpost restore") == "installs"
    repo.jev("init")
    assert "run: parcelpost restore --frozen" in repo.read(".jev/actions/setup.yaml")
    assert "effect: check\nrun: parcelpost within pytest" in repo.read(".jev/actions/test.yaml")
    program = (
        "from jevdo.selection.language.lexicon import lexicon; print(*lexicon().implications['parcelpost restore'])"
    )
    assert repo.run(sys.executable, "-c", program).out == "install dependency\n"


def test_a_table_is_parsed_only_when_it_has_changed_or_its_compiled_copy_is_damaged(repo, teach, tmp_path):
    def parses():
        program = "import sys; from jevdo.tools.programs import tool; tool('ruff'); print('tomllib' in sys.modules)"
        return repo.run(sys.executable, "-c", program).out.strip()

    teach("tools.toml", LINTER)
    assert [parses(), parses()] == ["True", "False"]
    (tmp_path / "source/jevdo/tools/__pycache__/tools.json").write_text("[")
    assert [parses(), parses()] == ["True", "False"]


def test_every_entry_is_well_formed():
    names = []
    for name, entry in load("tools")["programs"].items():
        names += [name, *entry.get("also", ())]
    assert len(names) == len(set(names))
    assert [programs.tool(name).name for name in names] == names
    assert all(Trait.INSTALLS in traits(manager.install) for manager in ecosystems.package_managers())
    assert ecosystems.ecosystems()
    assert ecosystems.version_managers()


def test_what_tools_imply_is_in_the_selectors_vocabulary():
    implied = {meaning for meanings in programs.implications().values() for meaning in meanings}
    assert implied <= set(lexicon().kinds)


@pytest.mark.parametrize("name", ["ship", "promote", "rollback", "deploy"])
def test_a_name_that_means_publishing_does_so_for_scripts_and_subcommands(name):
    assert traits(f"./{name}.sh") == traits(f"frobnicate {name}") == {"publishes"}


@pytest.mark.parametrize("command", ["rails db:drop", "mix ecto.reset", "dotnet run", "swift run", "bazel run //x"])
def test_a_program_that_can_run_tests_is_not_always_running_them(command):
    assert "tests" not in traits(command)
    assert traits(f"{command.split()[0]} test") == {"tests"}


def test_files_are_picked_from_a_list_by_their_whole_names():
    patterns = ("package.json", "*requirements*.txt", "requirements/*.in", ".pnpmfile.*")
    wanted = ["package.json", "a/b/package.json", "a/dev-requirements.txt", "a/requirements/x.in", ".pnpmfile.cjs"]
    others = ["my-package.json", "package.json/x", "requirements/a/x.in", "notes.txt"]

    assert ecosystems.matching([*others, *wanted], patterns) == wanted
    assert ecosystems.matching([*others, *wanted], patterns[:1]) == wanted[:2]
