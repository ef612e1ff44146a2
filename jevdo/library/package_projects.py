"""The projects of an Action with `workspace`. They come from the manifests of the content that it is read from."""

from jevdo.errors import Invalid
from jevdo.files import code_stamp, digest_of
from jevdo.library.action import Action, build_action
from jevdo.library.recording import Reads, Recording, SnapshotAnswers
from jevdo.monorepo.model import PackageChoice, PackageProject
from jevdo.store.database import CACHE_SECONDS, Store


def with_packages(
    action: Action, choice: PackageChoice, answers: SnapshotAnswers, store: Store
) -> tuple[Reads, Action]:
    """Return the Action with a project for each package, and what was read to find them. Raises Invalid."""
    snapshot = answers.snapshot
    key = digest_of([code_stamp(), choice, type(snapshot).__name__, snapshot.repo.root])
    cached = store.get("package-projects", key)
    if not (cached and answers.confirm(cached[0])):
        from jevdo.monorepo.members import chosen_projects
        from jevdo.tasks.project import Project

        recording = Recording(snapshot, answers)
        # Pairs, since their order counts.
        found = list(chosen_projects(Project(recording), choice).items())
        cached = [recording.reads, found]
        store.put("package-projects", key, cached, CACHE_SECONDS)

    reads, pairs = cached
    if not pairs:
        message = f"`workspace` matches no {choice.ecosystem} package in {snapshot.label}"
        raise Invalid([action.problem("workspace", message, "correct it, or remove the Action")])
    packages = {label: PackageProject(*fields) for label, fields in pairs}
    return reads, build_action(action.name, action.file, action.data, action.lines, packages=packages)
