"""`jev install --agent` and `jev uninstall --agent`."""

from jevdo.commands.workspace import Workspace
from jevdo.git.repo import Repo
from jevdo.git.worktree import WorkTree
from jevdo.integrations.agent_hooks.consent import Consent, enabled, save_enabled
from jevdo.integrations.agent_hooks.hosts import Hook, Host
from jevdo.integrations.agent_hooks.settings import HostSettings
from jevdo.integrations.agent_hooks.turns import note_checkout
from jevdo.library.graph import run_by_hooks

_TIMEOUT_SECONDS = {Hook.PROMPT: 60, Hook.TURN: 60, Hook.STOP: 600, Hook.GUARD: 30}


def install(workspace: Workspace, host: Host, program: str, consent: Consent) -> list[str]:
    """Write the entries that `consent` asks for, remove jev's others, and return what to tell the person.

    `program` is jev, as a shell word. An entry that is there already, a teammate's perhaps, stays.
    """
    repo = workspace.repo
    if not host.reads_prompt_replies:
        consent = consent._replace(prompt=False)
    wanted = {
        Hook.PROMPT: consent.prompt,
        Hook.TURN: consent.stop and not consent.prompt,
        Hook.STOP: consent.stop,
        Hook.GUARD: consent.guard,
    }
    consents = enabled(repo)
    settings = HostSettings(repo, host)
    for hook in Hook:
        if not wanted[hook]:
            settings.remove(hook)
        elif not settings.entries(hook):
            settings.add(hook, _entry_command(f"{program} hook {hook}", host), _TIMEOUT_SECONDS[hook])
    _upgrade_first_release_entries(settings, host)

    if settings.save():
        headline = f"wrote jev's hooks to {host.file}; {host.name} may ask you to trust them"
    else:
        headline = f"jev's hooks are already in {host.file}"
    save_enabled(repo, consents | {host.name: consent})
    if consent.stop:
        note_checkout(workspace, WorkTree(workspace.repo).tree)
    return [headline, "enabled in this clone:", *_describe(workspace, host, consent)]


def uninstall(repo: Repo, host: Host) -> list[str]:
    """Disable a host's hooks, remove their entries, and return what to tell the person."""
    consents = enabled(repo)
    was_enabled = consents.pop(host.name, None) is not None
    if was_enabled:
        save_enabled(repo, consents)
    settings = HostSettings(repo, host)
    for hook in Hook:
        settings.remove(hook)
    if settings.save():
        return [f"removed jev's hooks from {host.file}"]
    if was_enabled:
        return [f"disabled jev's hooks for {host.name}"]
    return [f"jev has no hooks for {host.name}"]


def _entry_command(call: str, host: Host) -> str:
    """Return a command that is silent and succeeds where jev is missing or older. Some hosts block on any failure.

    Keep it the same between releases: see `Host.trusts_by_hash`.
    """
    return f"{call} --host {host.name} 2>/dev/null || true"


def _upgrade_first_release_entries(settings: HostSettings, host: Host) -> None:
    if host.trusts_by_hash:
        return
    for entry in settings.entries(Hook.PROMPT):
        command = entry[host.command_key]
        if command.endswith(" hook prompt"):
            entry[host.command_key] = _entry_command(command, host)


def _describe(workspace: Workspace, host: Host, consent: Consent) -> list[str]:
    lines = []
    if consent.stop and run_by_hooks(workspace.library()):
        lines.append("  stop gate    a turn that changed files goes on while `jev verify --worktree` fails")
    elif consent.stop:
        lines.append("  stop gate    no check is hooked yet: add `hooks: [pre-push]` to an Action, or run `jev init`")
    if consent.guard:
        lines.append(
            "  guard        denies `--no-verify`, `jev review` and the like; it stops mistakes, and is no sandbox"
        )
    if consent.prompt:
        sends = "sends prompts to Jev" if consent.jev else "sends no prompts to Jev"
        lines.append(f"  prompt hook  runs {_what_prompts_run(host, consent)}, and {sends}")
    return lines


def _what_prompts_run(host: Host, consent: Consent) -> str:
    if host.reports_plan_mode:
        return "checks, services and changes" if consent.changes else "checks and services"
    if consent.changes:
        return f"checks, services and changes (in plan mode too: {host.name} does not report it)"
    return "checks"
