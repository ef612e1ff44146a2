"""One run of a step's own work: its commands or its service, then its acceptance checks."""

import os
from typing import TYPE_CHECKING

from jevdo.enums import FileScope, Outcome
from jevdo.files import digest_of
from jevdo.git.trace import GitTrace
from jevdo.library.action import OUTPUT_KINDS
from jevdo.receipts.receipt import Receipt, Verdict
from jevdo.running.command import Command
from jevdo.running.file_arguments import as_argument
from jevdo.running.invocation import Invocation
from jevdo.running.managers import file_options, with_manager_on_path, without_commit_guards
from jevdo.running.placed_step import PlacedStep

if TYPE_CHECKING:
    from jevdo.running.acceptance import Acceptor
    from jevdo.running.service_records import Service


class StepWork:
    def __init__(self, placed: PlacedStep, *, alone: bool, git_trace: GitTrace | None = None) -> None:
        self._placed = placed
        self._step = placed.step
        self._action = placed.action
        self._context = placed.context
        self._site = placed.site
        self._implementation = placed.implementation
        self.invocation = self._invoke(git_trace, alone=alone)
        self.service: Service | None = None

    def still_holds(self) -> Verdict:
        """Run only those acceptance checks that need no output of the commands."""
        return self._acceptor().holds(ignoring=OUTPUT_KINDS)

    def run(self, receipt: Receipt) -> Receipt:
        """Return the receipt with the outcome filled in."""
        if not (self._action.accept or self._action.service):
            verdict = self._execute()
            return receipt._replace(outcome=verdict.outcome, reason=verdict.reason, exit_code=self.invocation.exit_code)

        acceptor = self._acceptor()
        if self._action.service and not self._context.accept_only:
            verdict = self._serve(acceptor, receipt.digest or "")
        else:
            verdict = self._execute()
            if verdict.outcome == Outcome.PASSED:
                verdict = acceptor.accept()
        return receipt._replace(
            outcome=verdict.outcome, reason=verdict.reason, exit_code=self.invocation.exit_code, accept=acceptor.results
        )

    def _execute(self) -> Verdict:
        if self._context.accept_only:
            return Verdict(Outcome.PASSED)
        if self._step.expands:
            from jevdo.running.command_executor import execute_expansion

            return execute_expansion(self._context.expand(self._step, self._site.content), self.invocation)
        return self.invocation.run_scripts(self._implementation.tools, silenced=self._implementation.silenced_tools)

    def _serve(self, acceptor: "Acceptor", digest: str) -> Verdict:
        from jevdo.running.services import ensure

        version = digest_of([self._implementation.exact_digest, self._step.params, self._step.args])
        started_as = {"version": version, "content": digest}
        verdict, self.service = ensure(
            self._context.receipt_store.store, self._step, self.invocation, acceptor, started_as, self._context.masker
        )
        return verdict

    def _invoke(self, git_trace: GitTrace | None, *, alone: bool) -> Invocation:
        if self._placed.runs_at_site():
            root = self._site.prepare().root
            env = dict(self._site.env_for(self._step))
        else:
            root = self._site.content.repo.root
            env = dict(self._site.user_env)
        if git_trace:
            env = git_trace.applied_to(env)
        env = with_manager_on_path(env, self._implementation, self._site.user_env, self._site.content.repo)
        is_for_a_commit = self._step.scope is FileScope.STAGED
        if not is_for_a_commit and (self._site.proves or self._action.is_fix):
            env = without_commit_guards(env, self._implementation)
        return Invocation(self._command(root), root, env, self._context.caller, alone=alone)

    def _command(self, root: str) -> Command:
        command = self._step.command
        if self._action.is_fix and not self._site.proves and (options := file_options(self._step, self._site.content)):
            return self._step._replace(args=tuple(options)).command
        if not self._action.paths:
            return command
        # An earlier fix may have removed one.
        files = [path for path in self._placed.files if os.path.lexists(os.path.join(root, path))]
        return command._replace(files=[as_argument(path, command.cwd) for path in files or self._placed.files])

    def _acceptor(self) -> "Acceptor":
        from jevdo.running.acceptance import Acceptor

        fresh_files = self._action.is_irreversible and not self._context.accept_only
        return Acceptor(self.invocation, self._context.judge, fresh_files=fresh_files, masker=self._context.masker)
