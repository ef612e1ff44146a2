"""The process behind `jev` and `python -m jevdo`."""

import gc
import sys

_HELP = {"-h", "--help"}


def main() -> None:
    if sys.platform == "win32":
        print("jev: on Windows it needs WSL: run `wsl --install`, and install jev there", file=sys.stderr)
        sys.exit(2)
    # Start-up makes many objects that all live until the end; collecting among them, then or at exit, is wasted time.
    gc.set_threshold(100_000)
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:  # It came before the code that reports one was imported.
        sys.exit(130)
    finally:
        gc.freeze()


def _run(words: list[str]) -> None:
    match words:
        case ["hook", "guard" | "stop" | "turn" | "prompt" as hook, *arguments] if _HELP.isdisjoint(arguments):
            # The guard runs before each of an agent's tool calls, so nothing else is imported first.
            from jevdo.integrations.agent_hooks.main import main as agent_hook

            agent_hook(hook, arguments)
            return

    from jevdo.cli.exits import exit_on_error

    with exit_on_error():
        _dispatch(words)


def _dispatch(words: list[str]) -> None:
    """Run the command. Importing click takes a third of a short one's time, so the commonest start without it."""
    match words:
        case ["do", *request] if not any(word.startswith("-") for word in request):
            from jevdo.cli.request import run_request
            from jevdo.commands.do import Request

            run_request(Request(tuple(request)))
        case ["hook", name, *arguments] if _HELP.isdisjoint(arguments):
            from jevdo.cli.hook_entries import ENTRIES, run_hook

            if name in ENTRIES:
                run_hook(name, arguments)
                return

    from jevdo.cli import main as cli

    cli.main()


def repro_ci_lint() -> None:
    """`jev ci lint` under a name of its own."""
    sys.argv[:1] = ["jev", "ci", "lint"]
    main()


if __name__ == "__main__":
    main()
