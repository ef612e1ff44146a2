"""What git and jev's hook scripts say about a commit, and the verdict on it."""

import os
from collections.abc import Mapping, Sequence

from jevdo.commands.takeover import ManagerCall
from jevdo.commands.verify import Verification, VerifyOptions, verify_commit
from jevdo.commands.workspace import Workspace
from jevdo.enums import GitHook
from jevdo.errors import JevError, Unverifiable, first_few
from jevdo.git.index_watch import IndexWatch

NOT_REPLACED = 199
"""The exit code that tells `takeover.sh` to run the manager after all."""
_INSTEAD_OF = "--instead-of"


def pre_commit_options(arguments: Sequence[str], env: Mapping[str, str]) -> VerifyOptions:
    # Called from pre-merge-commit, where git commits the tree that it has already made, whatever the hook stages.
    is_automatic_merge = any(name.startswith("GITHEAD_") for name in env)
    return VerifyOptions((GitHook.PRE_COMMIT,), keeps_fixes=not is_automatic_merge, instead_of=_manager_call(arguments))


def commit_msg_options(arguments: Sequence[str]) -> VerifyOptions:
    if not arguments or not os.path.isfile(arguments[0]):
        raise JevError("this needs the file with the commit's message", 'call it as `jev hook commit-msg "$1"`')
    file = os.path.abspath(arguments[0])
    return VerifyOptions((GitHook.COMMIT_MSG,), message_file=file, instead_of=_manager_call(arguments[1:]))


def judge_commit(workspace: Workspace, options: VerifyOptions) -> Verification:
    """Return the verdict on the commit. git reads the index again afterwards, so it must still be what was judged."""
    index = IndexWatch(workspace.repo)
    verification = verify_commit(workspace, options)
    result = verification.result
    if result.exit_code or result.fixed_content:  # Staging the fixes has already compared the index.
        return verification
    if unchecked := index.changed_paths():
        message = f"commit refused: the index changed while the checks ran ({first_few(unchecked)})"
        raise Unverifiable(message, "commit again, to check what is staged now")
    return verification


def _manager_call(arguments: Sequence[str]) -> ManagerCall | None:
    match arguments:
        case [option, name, cwd, *rest] if option == _INSTEAD_OF:
            return ManagerCall(name, cwd, rest)
    return None
