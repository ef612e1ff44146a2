"""Keeps tox's and nox's virtualenvs from one use of a scratch checkout to the next, without the project in them."""

import json
import os

from jevdo.files import digest_of, is_real_directory, read_text, write_atomically
from jevdo.packages import install_inputs
from jevdo.scratch.copies import remove
from jevdo.scratch.dependencies import Situation
from jevdo.tasks.data import json_object
from jevdo.tools import ecosystems
from jevdo.tools.ecosystems import PYTHON

_DIRECTORIES = {"tox": ".tox", "nox": ".nox"}
_SETTINGS = ("tox.ini", "tox.toml", "toxfile.py", "noxfile.py")


class ToxEnvironments:
    """They come back while the manifests, the settings and the steps that made them are the same."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._shelf = os.path.join(situation.slot.path, "tox-environments")
        self._record_file = os.path.join(self._shelf, "record.json")
        self._terms: dict[str, str] = {}
        paths: set[str] = set()
        for step in situation.steps:
            for program in step.programs.intersection(_DIRECTORIES):
                paths.update(situation.untracked([step.action.cwd], [_DIRECTORIES[program]]))
                self._terms[f"the step {step.action.name}"] = step.implementation.exact_digest
        self.paths = sorted(paths)
        """Where the steps have them, relative to the checkout."""

    def bring_back(self) -> None:
        if not self.paths:
            return
        self._terms["the install"] = self._install_digest()
        earlier = json_object(read_text(self._record_file))
        if not earlier or any(earlier.get(name, digest) != digest for name, digest in self._terms.items()):
            remove(self._shelf)
            return
        self._terms |= earlier
        for path in self.paths:
            if os.path.isdir(self._shelved(path)):
                os.rename(self._shelved(path), os.path.join(self._situation.root, path))

    def put_away(self) -> None:
        if not self.paths:
            return
        from jevdo.scratch.stripped_venvs import strip_to_its_packages  # Slow to import.

        for path in self.paths:
            directory = os.path.join(self._situation.root, path)
            if not is_real_directory(directory):
                continue
            for name in os.listdir(directory):
                environment = os.path.join(directory, name)
                if not strip_to_its_packages(environment):
                    remove(environment)
            write_atomically(self._record_file, json.dumps(self._terms).encode())
            os.rename(directory, self._shelved(path))

    def _shelved(self, path: str) -> str:
        return os.path.join(self._shelf, digest_of(path)[:16])

    def _install_digest(self) -> str:
        situation = self._situation
        settings = ecosystems.matching(situation.files, _SETTINGS)
        steering = (*ecosystems.named(PYTHON).install_variables, "TOX_", "NOX_", "VIRTUALENV_")
        variables = {name: value for name, value in situation.user_env.items() if name.startswith(steering)}
        return digest_of([install_inputs.declared_digest(situation.snapshot, PYTHON, settings), variables])
