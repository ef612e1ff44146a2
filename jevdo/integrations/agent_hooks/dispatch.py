"""Runs the hook that an entry names, and prints its reply before the host's timeout."""

import json
import os
import signal
import threading
import time
from collections.abc import Callable

from jevdo.caller import AGENT_MARK, CHECK_MARK, SKIP_VARIABLE, Caller, Events, Interface, Interrupt
from jevdo.integrations.agent_hooks.hosts import Hook
from jevdo.integrations.agent_hooks.message import Message
from jevdo.integrations.agent_hooks.session import Session, open_session
from jevdo.integrations.agent_hooks.settings import JsonObject, timeout_seconds
from jevdo.terminal.signals import watch_signals

# Shares of the host's timeout. The host drops a late hook's output without a word.
_ASK_TO_STOP = 0.7
_FORCE_STOP = 0.8
_GIVE_UP = 0.9


def respond(name: str, message: Message, began: float) -> None:
    """`began` is the monotonic time at which the process started."""
    hook = Hook(name)
    # In a check, the gate would run that check again. In a hand-over, the jev that started the agent does this work.
    is_nested = message.env.get(CHECK_MARK) or message.env.get(AGENT_MARK)
    if is_nested and hook != Hook.GUARD:
        return
    env = {name: value for name, value in message.env.items() if name != SKIP_VARIABLE}
    interface = Interface.PROMPT if hook == Hook.PROMPT else Interface.HOOK
    caller = Caller(interface, message.directories[0], env, Events(), Interrupt())
    session = open_session(message, caller, look_outward=hook != Hook.PROMPT)
    if session:
        with session.workspace:
            _print(_reply(hook, session, began))


def _reply(hook: Hook, session: Session, began: float) -> JsonObject:
    """Each hook's module is imported only for that hook: the selector and the shell parser are slow to load."""
    repo = session.workspace.repo
    if hook == Hook.GUARD:
        from jevdo.integrations.agent_hooks.guard.hook import guard

        return guard(session)

    if hook == Hook.STOP:
        from jevdo.integrations.agent_hooks import stop

        timeout = timeout_seconds(repo, session.owner, hook)
        too_late = stop.out_of_time(session, timeout)
        return _in_time(lambda: stop.end_turn(session, timeout), session, began, timeout, too_late)

    from jevdo.integrations.agent_hooks.prompt import take_prompt

    timeout = timeout_seconds(repo, session.owner, Hook.PROMPT)
    seconds = timeout * _ASK_TO_STOP
    return _in_time(lambda: take_prompt(session, hook, seconds), session, began, timeout, too_late={})


def _in_time(
    work: Callable[[], JsonObject], session: Session, began: float, timeout: float, too_late: JsonObject
) -> JsonObject:
    """Return the reply of `work`, stopping its steps as the timeout nears. If it hangs, print `too_late` and exit."""
    interrupt = session.workspace.caller.interrupt
    watch_signals(interrupt, busy=lambda: True)
    is_done = threading.Event()

    def keep_time() -> None:
        for share in (_ASK_TO_STOP, _FORCE_STOP, _GIVE_UP):
            if is_done.wait(began + timeout * share - time.monotonic()):
                return
            interrupt.request(signal.SIGTERM)
        _print(too_late)
        os._exit(0)

    timekeeper = threading.Thread(target=keep_time, daemon=True)
    timekeeper.start()
    try:
        return work()
    finally:
        is_done.set()
        timekeeper.join()  # It may be printing `too_late`, and the host reads one reply.


def _print(reply: JsonObject) -> None:
    if reply:
        print(json.dumps(reply), flush=True)
