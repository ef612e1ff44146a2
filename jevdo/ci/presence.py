"""Whether the workflows lint at all. Quicker than planning, because it stops at the first check."""

from jevdo.ci import roles
from jevdo.ci.jobs import jobs_of
from jevdo.ci.names import mentions_lint
from jevdo.ci.reading import Reader
from jevdo.ci.workflows import Files, events
from jevdo.errors import Invalid
from jevdo.git.snapshot import Snapshot


def has_lint_steps(snapshot: Snapshot) -> bool:
    files, reader = Files(snapshot), Reader(snapshot)
    texts = {path: snapshot.text(path) or "" for path in files.candidates()}
    for path in sorted(texts, key=lambda path: (not mentions_lint(f"{path} {texts[path]}"), len(texts[path]))):
        try:
            workflow = files.workflow(path)
            jobs = [job for event in events(workflow) for job in jobs_of(files, workflow, event)] if workflow else []
        except Invalid:
            continue
        # Rows of a matrix that run the same steps differ only in their values.
        rows = {(job.id, *(step.role for step in job.steps), mentions_lint(job.row) and job.row): job for job in jobs}
        for job in sorted(rows.values(), key=lambda job: not any(mentions_lint(step.command) for step in job.steps)):
            roles.assign(job, reader)
            if job.checks:
                return True
    return False
