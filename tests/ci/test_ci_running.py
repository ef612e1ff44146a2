"""`jev ci lint` for real: verdicts, patches, and what a step can and cannot reach."""

import json
import signal
import sys
import zipfile

import psutil
import pytest
from ci_support import tool, with_linter, workflow
from support import need_program, wait_for

from jevdo.sites.job.runtimes import satisfies


@pytest.fixture
def repo(repo):
    return with_linter(repo)


def lint(repo, *args, **options):
    return repo.jev("ci", "lint", *args, **options)


def test_the_working_tree_or_a_commit_is_checked_and_paths_are_the_users(repo):
    workflow(repo, "- run: flake8\n- run: flake8 again")
    repo.commit()
    repo.write("new.py", "BAD\n")
    ran = lint(repo, "--json")
    assert (ran.code, [step["outcome"] for step in ran.json["steps"]]) == (1, ["failed", "failed"])
    assert f"{repo.path}/new.py:1:BAD" in ran.err
    assert lint(repo, "--rev", "HEAD").out.endswith("passed: 2 checks\n")
    assert repo.git("status", "--porcelain") == "?? new.py"


def test_a_last_statement_that_only_sets_state_can_fail_the_step(repo):
    workflow(repo, "- run: |\n    flake8\n    cd nowhere")
    repo.commit()
    assert lint(repo).code == 1


def test_a_rewrite_is_shown_as_a_patch_and_fix_applies_it(repo):
    workflow(repo, "- run: flake8 --fix")
    repo.commit()
    repo.write("app.py", "fine = 1BAD\n")
    ran = lint(repo)
    assert (ran.code, repo.read("app.py")) == (1, "fine = 1BAD\n")
    assert "+++ b/app.py\n@@ -1 +1 @@\n-fine = 1BAD\n+fine = 1\n" in ran.out
    assert lint(repo, "--fix", "--json").json["fixed"] == ["app.py"]
    assert repo.git("status", "--porcelain") == ""


def test_uncommitted_work_is_no_difference_to_git_diff(repo):
    workflow(repo, "- run: flake8 --fix\n- run: git diff --exit-code")
    repo.commit()
    repo.write("app.py", "edited = 2\n")
    assert lint(repo).out.endswith("passed: 2 checks\n")


def test_only_shell_bash_has_pipefail(repo):
    repo.write("app.py", "BAD\n")
    workflow(repo, "- run: flake8 | cat\n- {run: flake8 | cat, shell: bash}")
    assert [step["outcome"] for step in lint(repo, "--json").json["steps"]] == ["passed", "failed"]


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("- run: pytest", "no lint, format, type or spelling step"),
        ("- run: phpstan analyse", "phpstan is not installed here"),
        ("- run: phpstan analyse | cat", "phpstan is not installed here"),
        ("- run: python -m vulture .", "vulture is not installed here"),
        ("- run: flake8\n- run: flake8 ${{ vars.DIR }}", "${{ vars.DIR }} is not known here"),
        ("- run: ./generate\n- run: flake8", "its set-up `./generate` did not pass"),
        ('- run: "flake8 \\0"', "null byte"),
        ("- {run: sleep 60 && flake8, timeout-minutes: 0.002}", "timed out"),
    ],
)
def test_it_never_passes_on_nothing(repo, steps, reason):
    workflow(repo, steps)
    ran = lint(repo, "--json")
    assert (ran.code, ran.json["outcome"]) == (5, "unverified")
    assert reason in ran.json["reason"]


def test_steps_hand_on_variables_paths_and_outputs(repo):
    repo.write("bin/pylint", '#!/bin/sh\necho "got $* $NOTE"\n', executable=True)
    repo.write(
        ".github/workflows/ci.yml",
        """
        on: push
        jobs:
          changes:
            outputs: {files: "${{ steps.pick.outputs.files }}"}
            steps:
              - {id: changed, uses: tj-actions/changed-files@v46, with: {files: "**.py"}}
              - {id: pick, run: 'echo "files=${{ steps.changed.outputs.all_changed_files }}" >> $GITHUB_OUTPUT'}
          lint:
            needs: changes
            steps:
              - run: |
                  echo "${{ github.workspace }}/bin" >> "$GITHUB_PATH"
                  printf 'MODE=strict\\nNOTE<<END\\ntwo\\nlines\\nEND\\n' >> "$GITHUB_ENV"
              - run: pylint ${{ env.MODE }} ${{ needs.changes.outputs.files }}
        """,
    )
    ran = lint(repo)
    assert (ran.code, "got strict app.py two\nlines\n" in ran.out) == (0, True), ran.text


def test_a_lint_task_gets_no_credentials_and_cannot_reach_the_users_home(repo):
    need_program("make")
    home = repo.path.parent / "home"
    (home / ".npmrc").write_text(
        "registry=https://npm.test/\n//npm.test/:_authToken=read\n//other.test/:_authToken=push\n"
        "; registry=https://other.test/\n"
    )
    settings = (home / ".gitconfig").read_text()
    recipe = ["git config --global user.name bot", "touch ~/mark", "env", "cat ~/.npmrc", "git remote", "flake8"]
    repo.write("Makefile", "lint:\n" + "".join(f"\t@{line}\n" for line in recipe))
    repo.git("remote", "add", "upstream", "../elsewhere")
    workflow(repo, "- run: make lint")
    secrets = {"GITHUB_TOKEN": "hunter2", "SSH_AUTH_SOCK": "hunter2", "UV_PUBLISH_TOKEN": "hunter2", "ANY": "hunter2"}
    ran = lint(repo, env=secrets | {"PIP_INDEX_URL": "https://index.test/simple"})
    assert ran.code == 0, ran.text
    assert [word for word in ("hunter2", "Token=push", "upstream") if word in ran.out] == []
    assert "PIP_INDEX_URL=https://index.test/simple" in ran.out
    assert "//npm.test/:_authToken=read" in ran.out
    assert ((home / ".gitconfig").read_text(), (home / "mark").exists()) == (settings, False)


def test_a_lint_task_gets_no_token_of_npms_default_registry_even_where_a_line_names_it(repo):
    need_program("npm")
    repo.write(".npmrc", "registry=https://npm.test/\n")
    no_settings = ("--userconfig", "none", "--globalconfig", "neither", "--no-update-notifier")
    default = repo.run("npm", "config", "get", "registry", *no_settings, cwd="..").out.strip()
    repo.write("../home/.npmrc", f"registry={default}\n{default.removeprefix('https:')}:_authToken=push\n")
    repo.write("check.sh", "cat ~/.npmrc; flake8\n")
    workflow(repo, "- run: sh check.sh")
    ran = lint(repo)
    assert (ran.code, f"registry={default}" in ran.out, "_authToken" in ran.out) == (0, True, False), ran.text


def test_sudo_inside_a_lint_script_is_refused(repo):
    tool(repo, "sudo", f"#!/bin/sh\ntouch {repo.path}/ran\n")
    repo.write("check.sh", "set -e\nsudo true\nflake8\n")
    workflow(repo, "- run: sh check.sh")
    ran = lint(repo)
    assert (ran.code, "sudo is not run by jev ci lint" in ran.out, (repo.path / "ran").exists()) == (5, True, False)


@pytest.fixture
def index(repo):
    """Two releases of a linter that prints its version and place, and nowhere else to install from."""
    directory = repo.path.parent / "wheels"
    directory.mkdir()
    for version in ("1.0", "2.0"):
        info = f"tinylint-{version}.dist-info"
        with zipfile.ZipFile(directory / f"tinylint-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("tinylint.py", f"def main():\n    print('tinylint {version} in', __file__)\n")
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tinylint\nVersion: {version}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/entry_points.txt", "[console_scripts]\ntinylint = tinylint:main\n")
            wheel.writestr(f"{info}/RECORD", "")
    repo.env |= {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(directory),
        "UV_FIND_LINKS": str(directory),
        "UV_OFFLINE": "1",
    }
    return repo.path.parent / "home/jev-scratch"


def test_a_pinned_version_is_installed_privately_and_once(repo, index):
    repo.write("requirements.txt", "tinylint==1.0\n")
    steps = "- {run: uv pip install absent, continue-on-error: true}\n- run: pip install --user -r requirements.txt"
    workflow(repo, f"{steps}\n- run: tinylint")
    first = lint(repo, "--json")
    assert f"tinylint 1.0 in {index}" in first.err
    repo.write("app.py", "edited = 2\n")
    second = lint(repo, "--json")
    assert [(ran.code, ran.json["steps"][-2]["reused"]) for ran in (first, second)] == [(0, False), (0, True)]


def test_uv_installs_neither_into_the_system_nor_the_users_venv_and_follows_a_new_pin(repo, index):
    need_program("uv")
    repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    repo.write(".gitignore", ".venv\n")
    # Should the guard give way, `--system` looks for an interpreter that is not there.
    workflow(repo, "- run: uv pip install --system --python no-such-python -r pins.txt\n- run: tinylint")
    for version in ("1.0", "2.0"):
        repo.write("pins.txt", f"tinylint=={version}\n")
        assert f"tinylint {version} in {index}" in lint(repo).out
    assert not list(repo.path.glob(".venv/**/tinylint*"))


def test_npm_installs_are_kept_but_what_they_build_from_the_sources_is_not(repo):
    need_program("npm")
    repo.write("package.json", json.dumps({"scripts": {"prepare": "cp app.py built.py", "lint": "flake8"}}))
    repo.write(".gitignore", "built.py\nnode_modules\n")
    workflow(repo, "- run: npm install --offline --no-audit\n- run: npm run lint")
    repo.write("app.py", "BAD\n")
    runs = [lint(repo, "--json"), lint(repo, "--json")]
    repo.write("app.py", "fine = 1\n")
    runs.append(lint(repo, "--json"))
    assert [(ran.code, ran.json["steps"][0]["reused"]) for ran in runs] == [(1, False), (1, True), (0, False)]
    assert "built.py:1:BAD" in runs[1].err
    assert not (repo.path / "package-lock.json").exists()


def test_other_differences_from_ci_are_listed(repo):
    workflow(
        repo, "- {uses: actions/setup-python@v5, with: {python-version: '3.99'}}\n- run: flake8", "container: debian"
    )
    *_, first, second = lint(repo, "--json").json["differences"]
    assert first.startswith("CI has python 3.99; here it is 3.")
    assert second == "CI runs it in the container debian [main]"


def test_a_login_shell_does_not_undo_the_private_path(repo):
    workflow(repo, "- run: flake8\n  shell: bash -el {0}")
    assert lint(repo).code == 0


def test_one_job_can_be_chosen_and_bad_usage_is_explained(repo):
    workflow(repo, "- run: flake8", id="style")
    workflow(repo, "- run: phpstan", id="php", name="php.yml")
    assert lint(repo, "--job", "style").code == 0
    for args, message in [
        (["--job", "styel"], "did you mean `style`?"),
        (["--fix", "--rev", "HEAD"], "does not go with"),
    ]:
        ran = lint(repo, *args)
        assert (ran.code, message in ran.err) == (2, True)


def test_an_interrupt_leaves_nothing_running(repo):
    started = repo.path.parent / "started"
    tool(repo, "mypy", f"#!/bin/sh\necho $$ > {started}.new; mv {started}.new {started}\nexec sleep 600\n")
    workflow(repo, "- run: mypy")
    with repo.start("ci", "lint") as process:
        wait_for(started.exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert not psutil.pid_exists(int(started.read_text()))


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ('set +e; flake8; echo "rc=$?" >> $GITHUB_OUTPUT', "if: steps.it.outputs.rc != '0'\n  run: exit 1"),
        ('set +e; flake8; echo "rc=$?" >> $GITHUB_OUTPUT', "run: exit ${{ steps.it.outputs.rc }}"),
        ("flake8 || echo bad=1 >> $GITHUB_ENV", "if: ${{ env.bad }}\n  name: Lint\n  run: exit 1"),
        ("flake8 || echo bad=1 >> $GITHUB_ENV", """run: '[ "$bad" != 1 ]'"""),
    ],
)
def test_a_later_step_gives_the_verdict_that_a_linter_handed_on(repo, report, verdict):
    workflow(repo, f"- id: it\n  run: {report}\n- {verdict}")
    good = lint(repo)
    repo.write("app.py", "BAD\n")
    assert (good.code, lint(repo).code) == (0, 1), good.text


def test_a_file_that_a_step_generates_shows_in_git_status(repo):
    workflow(repo, '- run: flake8 && touch generated.py\n- run: test -z "$(git status --porcelain)"')
    assert lint(repo).code == 1


def test_linting_the_files_changed_since_an_unknown_base_is_unverified(repo):
    workflow(repo, "- run: git diff --name-only origin/main... | xargs -r flake8")
    ran = lint(repo)
    assert (ran.code, "origin/main" in ran.out) == (5, True)


def test_origin_is_known_as_ci_knows_it(repo):
    repo.git("remote", "add", "origin", "git@host.test:owner/app.git")
    repo.write("check.sh", "flake8 && git remote get-url origin\n")
    workflow(repo, "- run: sh check.sh")
    assert "\nhttps://host.test/owner/app.git\n" in f"\n{lint(repo).text}"


def test_no_clone_that_a_step_makes_can_push_to_origin(repo):
    repo.git("init", "-q", "--bare", "../origin.git")
    repo.git("remote", "add", "origin", "../origin.git")
    clone = 'git clone -q . ~/copy; git -C ~/copy push "$(git config remote.origin.url)" HEAD:refs/heads/pages'
    tool(repo, "flake8", f"#!/bin/sh\n{clone}\n")
    workflow(repo, "- run: flake8")
    assert "jev-does-not-push" in lint(repo).text
    assert repo.git("ls-remote", "origin") == ""


def test_a_set_up_that_expects_a_new_machine_works_twice(repo):
    workflow(repo, "- run: mkdir ~/bin\n- run: flake8")
    assert [lint(repo).code, lint(repo).code] == [0, 0]


@pytest.mark.parametrize(
    ("version", "within", "outside"),
    [
        ("3.11.2", [">=3.9", "3.x", "3.11", ">=3.9,<4", "~=3.10"], [">=3.12", "3.1", "pypy3.11"]),
        ("20.11.1", ["^20.1", "~20.11.0", ">=18 <21", "v20"], ["^18", "~20.10", "^20.12", "lts/*"]),
        ("0.0.9", ["^0.0.9", "^0.0", "~0.0.3", "^0"], ["^0.0.3", "^0.1"]),
    ],
)
def test_a_runtime_differs_only_outside_the_range_that_ci_asks_for(version, within, outside):
    assert [wanted for wanted in within + outside if satisfies(version, wanted)] == within


def test_a_version_manager_answers_a_lint_task_and_installs_nothing(repo):
    tool(repo, "rustup", '#!/bin/sh\necho "rustup did $1"\n')
    repo.write("check.sh", "rustup component add clippy\nrustup which cargo\nflake8\n")
    workflow(repo, "- run: sh check.sh")
    ran = lint(repo)
    assert (ran.code, "rustup did which" in ran.text, "rustup did component" in ran.text) == (0, True, False)


def test_jobs_that_share_a_checkout_start_clean_and_have_one_receipt(repo):
    repo.write("app.py", "fine = 1BAD\n")
    repo.write("npm-shrinkwrap.json", "{}\n")
    tool(repo, "mypy", "#!/bin/sh\necho >> npm-shrinkwrap.json\n")
    workflow(repo, "- run: flake8 --fix\n- run: mypy", name="a.yml")
    workflow(repo, "- run: ./missing\n- run: flake8 b", name="b.yml")
    workflow(repo, "- run: flake8 c", name="c.yml")
    repo.commit()
    ran = lint(repo, "--json")
    outcomes = [step["outcome"] for step in ran.json["steps"]]
    assert outcomes == ["failed", "passed", "unverified", "unverified", "failed"]
    repo.write("../fix.patch", ran.json["patch"])
    repo.git("apply", "../fix.patch")
    assert repo.git("diff", "--name-only") == "app.py"
    [receipt] = repo.jev("log", "--json").json["receipts"]
    assert (receipt["project"], receipt["outcome"]) == ("a.yml / main and 2 more", "failed")


def test_what_a_lifecycle_script_builds_among_the_packages_follows_the_sources(repo):
    need_program("npm")
    build = "mkdir -p node_modules/.client && cp schema.sql node_modules/.client/client.py"
    repo.write("package.json", json.dumps({"scripts": {"postinstall": build}}))
    repo.write("schema.sql", "fine\n")
    workflow(repo, "- run: npm install --offline --no-audit\n- run: flake8")
    assert lint(repo).code == 0
    repo.write("schema.sql", "BAD\n")
    assert lint(repo).code == 1
