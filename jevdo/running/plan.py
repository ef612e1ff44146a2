"""A Plan is a graph of Steps. Selection and hooks each build one."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from jevdo.enums import FileScope
from jevdo.git.file_lists import files_for
from jevdo.git.snapshot import Snapshot
from jevdo.library.action import Action
from jevdo.library.params import as_variable
from jevdo.masking import MASK
from jevdo.receipts.receipt import label_of
from jevdo.running.command import Command, Delivery, OnChange, scripts_for
from jevdo.secret_values import is_secret_name


class Pick(NamedTuple):
    """An Action that was asked for."""

    action: str
    project: str | None
    params: Mapping[str, str]


class Step(NamedTuple):
    action: Action
    """With its project's overrides applied."""
    params: Mapping[str, str]
    args: tuple[str, ...] = ()
    needs: tuple[int, ...] = ()
    """Positions of earlier steps that must pass first."""
    goal: bool = True
    """Wanted for its own sake, not only as another step's need."""
    reusable: bool = False
    """An earlier pass may stand in for running it."""
    scope: FileScope = FileScope.ALL
    on_rewrite: OnChange = OnChange.ALLOW
    """Of a fix: what it means when it changes files."""
    delivery: Delivery | None = None
    """Set when `args` have to get past a task runner."""

    @property
    def is_check(self) -> bool:
        """Whether it gives a verdict on content. A fix does too, unless it runs in place."""
        return self.action.is_check or self.on_rewrite is not OnChange.ALLOW

    def files_in(self, content: Snapshot) -> list[str]:
        """Return the files that its `paths` select."""
        return files_for(content, self.action.paths, self.scope)

    @property
    def label(self) -> str:
        return label_of(*self.shown)

    @property
    def label_with_args(self) -> str:
        if not self.args:
            return self.label
        import shlex

        return f"{self.label} -- {shlex.join(self.args)}"

    @property
    def command(self) -> Command:
        action = self.action
        values = {name: as_variable(action, name, value) for name, value in self.params.items()}
        delivery = self.delivery or Delivery(scripts_for(action, self.args), self.args)
        return Command(
            self.label,
            action.name,
            delivery.scripts,
            delivery.args,
            shell=action.shell,
            cwd=action.cwd,
            env={**action.env, **values},
            timeout=action.timeout,
            env_files=action.env_files,
            is_check=self.is_check,
            accept=action.accept,
        )

    @property
    def expands(self) -> bool:
        """Whether it stands for steps at sites of their own, as `ci: lint` does. They are made if it has to run."""
        return bool(self.action.ci)

    @property
    def pick(self) -> Pick:
        return Pick(self.action.name, self.action.project, self.params)

    @property
    def typed(self) -> dict[str, str]:
        """The values that the caller typed freely. Only these can be secrets."""
        return {name: value for name, value in self.params.items() if self.action.params[name].pattern}

    @property
    def shown(self) -> Pick:
        """`pick`, without the values of secret-named parameters."""
        masked = {name: MASK for name in self.typed if is_secret_name(name)}
        return self.pick._replace(params={**self.params, **masked})


class Plan(NamedTuple):
    """Steps in running order. Neighbouring checks run in parallel as their needs allow; any other step runs alone."""

    steps: tuple[Step, ...]

    @property
    def goals(self) -> list[Step]:
        return [step for step in self.steps if step.goal]

    @property
    def irreversible(self) -> list[Step]:
        return [step for step in self.steps if step.action.is_irreversible]

    def goal_positions(self) -> set[int]:
        return {position for position, step in enumerate(self.steps) if step.goal}

    def transitive_needs(self, *positions: int) -> list[int]:
        """Return the positions of everything that these steps need, however indirectly."""
        found: set[int] = set()
        waiting = list(positions)
        while waiting:
            new = set(self.steps[waiting.pop()].needs) - found
            found |= new
            waiting += new
        return sorted(found)

    def only(self, positions: Collection[int]) -> "Plan":
        """Return the plan of these steps alone. What a step needed through one that is left out, it still needs."""
        renumbered = {old: new for new, old in enumerate(sorted(positions))}
        steps = []
        for position in renumbered:
            step = self.steps[position]
            left_out = [need for need in step.needs if need not in renumbered]
            needs = dict.fromkeys([*step.needs, *self.transitive_needs(*left_out)])
            steps.append(step._replace(needs=tuple(renumbered[need] for need in needs if need in renumbered)))
        return Plan(tuple(steps))

    def without_reuse_of_checks(self) -> "Plan":
        return Plan(tuple(step._replace(reusable=False) if step.is_check else step for step in self.steps))
