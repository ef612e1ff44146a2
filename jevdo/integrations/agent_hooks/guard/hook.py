"""The guard's reply to a tool call that screening could not clear."""

import functools

from jevdo.git.repo import Repo
from jevdo.integrations.agent_hooks import replies
from jevdo.integrations.agent_hooks.guard.denials import Denied
from jevdo.integrations.agent_hooks.guard.files import check_removal, check_write
from jevdo.integrations.agent_hooks.guard.screening import worktrees_touched
from jevdo.integrations.agent_hooks.guard.scripts import Lookups, check_script
from jevdo.integrations.agent_hooks.session import Session
from jevdo.integrations.agent_hooks.settings import JsonObject
from jevdo.library.graph import run_by_hooks


def guard(session: Session) -> JsonObject:
    """Return a denial, or nothing: a host takes "allow" as the person's permission."""
    if not session.consent.guard:
        return {}
    call = session.message.tool_call
    lookups = Lookups(
        git_alias=functools.partial(_saved_alias, session.workspace.repo),
        is_hooked=lambda name: name in run_by_hooks(session.workspace.library()),
    )
    try:
        check_script(call.script, call.cwd, lookups)
        for path in call.paths:
            check_write(path, call.cwd, call.edit)
            check_removal(path, call.cwd)
    except Denied as denial:
        return replies.deny_tool(session, str(denial))
    if session.consent.stop:
        for root in worktrees_touched(call):
            from jevdo.integrations.agent_hooks.turns import add_checkout  # Slow to import.

            add_checkout(session, root)
    return {}


def _saved_alias(repo: Repo, name: str) -> str:
    if not (name.isascii() and name.replace("-", "").isalnum() and name[0].isalpha()):
        return ""
    return repo.text("config", "--get", f"alias.{name}", check=False)
