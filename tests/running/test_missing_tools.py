"""A tool that never ran has not said yes, whatever the shell's exit code is."""

import pytest
from support import need_program

SWALLOWED = {
    "substitution": 'test -z "$(absent -l .)"',
    "pipeline": "set +o pipefail; absent | wc -l",
    "negated": "! absent",
    "condition": "if absent; then exit 1; fi",
    "silenced": "absent . 2>/dev/null || true",
    "computed": "tool=$(echo absent); $tool 2>/dev/null || true",
    "path": 'test -z "$(.venv/bin/absent -l .)"',
    "xargs": 'test -z "$(echo a | xargs absent)"',
    "wrapped": "! nice absent",
    "module": 'test -z "$(python3 -m absent)"',
    "sh": "sh loud.sh",
    "bash": "bash silent.sh",
    "make": "make loud",
    "sh-silenced": "sh silent.sh",
    "make-silenced": "make silent",
    "xargs-silenced": "echo a | xargs absent 2>/dev/null || true",
    "german": "export LC_ALL=C.UTF-8 LANGUAGE=de; ! .venv/bin/absent",
    "buried": "seq 20000; ! absent; seq 20000",
}
HARMLESS = {
    "probe": "if command -v absent; then absent .; fi 2>/dev/null",
    "type": "if type absent; then absent .; fi",
    "version": "if absent --version >/dev/null 2>&1; then absent .; fi",
    "not-reached": 'if [ -n "${NEVER-}" ]; then absent; fi 2>/dev/null',
    "make-probe": "make probing",
    "printed": "echo 'bash: line 1: absent: command not found'",
    "suite": "python3 -c \"import os; os.system('bash -c ' + 'tnesba'[::-1])\"",
    "appended": 'PATH=$PATH:tools; sh -c "present 2>/dev/null"',
}
MAKEFILE = """\
HAS := $(shell command -v optional 2>/dev/null)
loud:
\t@test -z "$$(absent -l .)"
silent:
\t@absent . 2>/dev/null || true
probing:
ifdef HAS
\toptional . 2>/dev/null
endif
"""


def outcomes(repo, scripts):
    """Run the scripts as checks, side by side, and return the receipt of each."""
    need_program("make")
    repo.write("Makefile", MAKEFILE)
    repo.write("loud.sh", 'test -z "$(absent -l .)"\n')
    repo.write("silent.sh", "absent . 2>/dev/null || true\n")
    repo.write("tools/present", "#!/bin/sh\n", executable=True)
    for name, script in scripts.items():
        repo.draft(name, effect="check", hooks=["pre-push"], run=script)
    repo.approve()
    receipts = {receipt["action"]: receipt for receipt in repo.jev("verify", "--worktree", "--json").json["receipts"]}
    return {name: receipts[name] for name in scripts}


def test_a_missing_tool_is_unverified_though_the_shell_exits_with_0(repo):
    for name, receipt in outcomes(repo, SWALLOWED).items():
        assert (name, receipt["outcome"], receipt["exit_code"]) == (name, "unverified", 0)
        assert "absent was not found" in receipt["reason"]


def test_a_probe_or_a_mention_is_no_missing_tool(repo):
    for name, receipt in outcomes(repo, HARMLESS).items():
        assert (name, receipt["outcome"], receipt["reason"]) == (name, "passed", "")


def test_a_failure_that_mentions_a_missing_command_is_a_failure(repo):
    repo.action("test", effect="check", run="echo 'sh: 1: other: not found'; exit 1")
    assert repo.jev("do", "test").code == 1


@pytest.mark.parametrize("name", ["`pytest`", "pytest"])
def test_a_tool_that_uv_could_not_start_is_missing_in_either_wording(repo, name):
    repo.action("test", effect="check", run=f"echo 'error: Failed to spawn: {name}'; exit 2")
    ran = repo.jev("do", "test")
    assert ran.code == 5 and "pytest was not found" in ran.text


def test_a_missing_hook_manager_is_told_with_its_remedy_and_the_users_own_path(repo):
    run = 'echo "error: Failed to spawn: prek"; exit 2'
    repo.action("hooks", effect="check", hooks=["pre-push"], run=run)
    repo.commit()
    ran = repo.jev("verify", env={"PATH": f"{repo.path}/bin:{repo.env['PATH']}"})
    remedy, path = ran.err.splitlines()[-1].split("; PATH is ")
    assert remedy.endswith("install prek or pre-commit, as with `uv tool install prek`") and "jev-scratch" not in path
