"""Without a lock file: copies of the user's packages, held against what the content declares."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from jevdo.errors import Unverifiable
from jevdo.packages import install_inputs
from jevdo.packages.usage import PackageUser
from jevdo.scratch.dependencies import Packages, Situation
from jevdo.scratch.install_steps import InstallStep
from jevdo.tools import ecosystems


class BorrowedPackages(Packages):
    def __init__(self, situation: Situation, ecosystem: str, installs: Sequence[InstallStep]) -> None:
        self._situation = situation
        self._ecosystem = ecosystem
        self._installing = [one for one in installs if one.uses_installer_of(ecosystem)]
        self._differing: list[str] = []
        """The manifests that declare other dependencies than the user's checkout does."""
        self.name = f"borrowed {ecosystem}"
        self.installers = [one for one in self._installing if not one.step.action.is_check]
        self.notes = []

    @abstractmethod
    def _stamp(self) -> object:
        """Return a value that changes whenever a new copy would differ."""

    @abstractmethod
    def _sources(self) -> list[str]:
        """Return the user's directories that the steps get their packages from."""

    @abstractmethod
    def _provides(self, program: str) -> bool: ...

    @abstractmethod
    def _misfit(self, env: Mapping[str, str], *, missing_counts: bool) -> str | None:
        """Return how the copies differ from what the content declares, if they do."""

    def recipe(self, env: Mapping[str, str]) -> object:
        return [self._stamp(), self.moves, self._install_recipe() if self._installing else None]

    def _require_usable(self, env: Mapping[str, str]) -> None:
        """Note whose packages the steps use, and raise Unverifiable if those do not suit the content."""
        facts = ecosystems.named(self._ecosystem)
        users = [step for step in self._situation.steps if self._is_used_by(step)]
        if not self._sources() or all(step.programs.intersection(facts.isolating) for step in users):
            return
        names = [source.removeprefix(f"{self._situation.user_root}/") for source in self._sources()]
        self.notes = [f"it used your own packages ({', '.join(names)}), as no lock file covers them"]
        if self._installing or all(step.programs.intersection(facts.self_installing) for step in users):
            return

        if self._differing:
            raise Unverifiable(
                f"{self._differing[0]} declares other dependencies than your checkout has",
                "commit that file or check this commit out; or add an Action that installs them to the check's `needs`",
            )
        self._require_fit(env, missing_counts=True)

    def after_installers(self, env: dict[str, str]) -> None:
        # A step may install only some of what is declared, on purpose.
        self._require_fit(env, missing_counts=False)

    def _require_fit(self, env: Mapping[str, str], *, missing_counts: bool) -> None:
        if reason := self._misfit(env, missing_counts=missing_counts):
            hint = "install it; or commit a lock file, or add an Action that installs it to the check's `needs`"
            raise Unverifiable(reason, hint)

    def _is_used_by(self, step: PackageUser) -> bool:
        return step.names(self._ecosystem) or any(map(self._provides, step.unknown_programs(self._ecosystem)))

    def _install_recipe(self) -> object:
        situation = self._situation
        named: set[str] = set()
        for one in self._installing:
            named.update(one.named_paths().intersection(situation.files))
        return [
            [one.step.implementation.exact_digest for one in self._installing],
            install_inputs.declared_digest(situation.snapshot, self._ecosystem, named),
        ]

    def build_recipe(self) -> str:
        return self._situation.whole_tree() if self.runs_project_code() else ""

    def runs_project_code(self) -> bool:
        if not self.installers:
            return False
        snapshot = self._situation.snapshot
        return super().runs_project_code() or install_inputs.reads_whole_tree(snapshot, self._ecosystem, "")
