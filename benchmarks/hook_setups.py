"""The same pre-push checks under jev and under each other hook manager, as quick as each can be configured."""

import json
from collections.abc import Mapping
from pathlib import Path

from harness import JEV, commit, run, write_action


def guard(manager: str, program: str | Path, root: Path, env: Mapping[str, str], checks: Mapping[str, str]) -> None:
    """Give a repository a bare remote that has its HEAD, and a pre-push hook that runs `checks` side by side."""
    if manager == "jev":
        for name, command in checks.items():
            write_action(root, name, run=command, effect="check", hooks=["pre-push"])
        run([JEV, "review", "--all", "--yes"], root, env)
        install = ["install"]
    elif manager == "lefthook":
        commands = {name: {"run": command} for name, command in checks.items()}
        (root / "lefthook.yml").write_text(json.dumps({"pre-push": {"parallel": True, "commands": commands}}))
        install = ["install"]
    elif manager == "husky":
        (root / ".husky").mkdir()
        (root / ".husky/pre-push").write_text("".join(f"{command}\n" for command in checks.values()))
        install = []
    else:
        keys = {"language": "system", "always_run": True, "pass_filenames": False, "stages": ["pre-push"]}
        keys |= {"priority": 0} if manager == "prek" else {}
        hooks = [{"id": name, "name": name, "entry": command, **keys} for name, command in checks.items()]
        (root / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
        install = ["install", "--hook-type", "pre-push"]
    commit(root, env)
    remote = root.with_name(f"{root.name}.git")
    run(["git", "clone", "-q", "--bare", root, remote], root, env)
    run(["git", "config", "remote.origin.url", remote], root, env)
    run(["git", "config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"], root, env)
    run(["git", "fetch", "-q", "origin"], root, env)
    run(["git", "branch", "-q", "--set-upstream-to", "origin/main"], root, env)
    run([program, *install], root, env)
