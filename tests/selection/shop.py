"""A library for the selection tests."""

from jevdo.library.action import build_action
from jevdo.receipts.receipt import label_of
from jevdo.selection.index import ActionIndex

ENVIRONMENTS = {"env": {"choices": ["staging", "production"]}}
ACTIONS = {
    "test": {"description": "Run the unit tests", "run": "pytest", "effect": "check"},
    "test-e2e": {"description": "Run `playwright test`", "run": "npm run e2e", "effect": "check"},
    "lint": {
        "description": "Lint the code",
        "run": "ruff check .",
        "effect": "check",
        "projects": {"api": {}, "web": {}},
    },
    "lint-fix": {"description": "Run `eslint . --fix`", "run": "npm run lint:fix"},
    "build": {"description": "Build the wheel", "run": "python -m build"},
    "docs": {"description": "生成接口文档", "run": "mkdocs build"},
    "start": {"description": "Start the containers", "run": "docker compose up -d"},
    "stop": {"description": "Stop the containers", "run": "docker compose down"},
    "migrate": {"description": "Apply pending database migrations", "run": "alembic upgrade head"},
    "bump": {
        "description": "Bump the version",
        "run": "bumpversion $part",
        "params": {"part": {"choices": ["patch", "minor", "major"], "default": "patch"}},
        "examples": ["time for a new number?"],
    },
    "deploy": {
        "description": "Deploy this commit",
        "run": "./secret-deploy-script $env",
        "effect": "irreversible",
        "params": ENVIRONMENTS,
        "needs": ["test"],
    },
    "release": {"description": "Build and publish the package", "run": "./release", "effect": "irreversible"},
    "copy-db": {"description": "Copy the production database to staging", "run": "./copy", "effect": "irreversible"},
}


def index_of(actions):
    return ActionIndex.of(build_action(name, "", data) for name, data in actions.items())


def harmless(repo, actions=ACTIONS):
    """Write the library into a repository, with commands that only leave a line in `ran`."""
    repo.write(".gitignore", "ran\n")
    for name, data in actions.items():
        values = "".join(f" ${param}" for param in data.get("params", ()))
        repo.draft(name, **data | {"run": f"echo {name}{values} >> ran"})
    repo.approve()
    repo.commit()


def said(picks):
    """Picks as one line: `lint[api], deploy env=staging`."""
    return ", ".join(label_of(*pick) for pick in picks)
