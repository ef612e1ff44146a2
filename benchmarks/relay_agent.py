"""A scripted stand-in for a coding agent: it knows the example service's tasks, does them, and saves them."""

import json
import re
import subprocess
import sys

NOT_THE_NEWEST = 'test "$(readlink releases/current)" -lt "$(ls releases | sort -n | tail -1)"'
ACTIONS = {
    "start": {
        "description": "Start the service",
        "run": "python3 -m greeter",
        "service": True,
        "accept": [{"run": "python3 scripts/health.py"}],
    },
    "test": {"description": "Run the unit tests", "run": "scripts/test.sh", "effect": "check"},
    "build": {
        "description": "Build the service's archive",
        "run": "python3 scripts/build.py",
        "accept": [{"file": "dist/greeter.pyz"}],
    },
    "release": {
        "description": "Make a local release of the build",
        "run": "scripts/release.sh",
        "accept": [{"run": "cmp dist/greeter.pyz releases/current/greeter.pyz"}],
    },
    "rollback": {
        "description": "Roll back to the release before",
        "run": "scripts/rollback.sh",
        "accept": [{"run": NOT_THE_NEWEST}],
    },
}
CUES = {"start": "start", "test": "test", "build": "build", "local release": "release", "roll back": "rollback"}


def learn(name: str) -> None:
    """A server or a check is tried. A change is made by hand first, and then saved without being made again."""
    action = ACTIONS[name]
    by_hand = "service" not in action and "effect" not in action
    if by_hand:
        subprocess.run(["bash", "-c", action["run"]], check=True, stdout=sys.stderr)
    subprocess.run(["jev", "add", name], input=json.dumps(action).encode(), check=True, stdout=sys.stderr)
    subprocess.run(["jev", "try", name, *["--accept-only"] * by_hand], check=True, stdout=sys.stderr)


if __name__ == "__main__":
    task = re.search(r"and no other: (.*)", sys.stdin.read())
    for cue, name in CUES.items():
        if task and cue in task[1]:
            learn(name)
    print("Done.")
