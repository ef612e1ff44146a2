"""Ends a run's processes when the jev that started them is killed. Nobody at a terminal sees a background run's."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator, Mapping

from jevdo.process.process_tree import end_runs
from jevdo.process.runs import Run

# Nothing is written to its stdin, so `read` returns when jev is gone. Python starts only then.
_WAIT_FOR_END_OF_INPUT = ("/bin/sh", "-c", 'read -r _; exec "$@"', "jev-watchdog")


@contextlib.contextmanager
def ending(run: Run, env: Mapping[str, str]) -> Iterator[None]:
    """End the run's processes after the block, or when this process dies in it. `env` must not have the run's mark."""
    argv = [*_WAIT_FOR_END_OF_INPUT, sys.executable, "-P", "-m", __name__, run.mark]
    with subprocess.Popen(argv, cwd="/", env=env, stdin=subprocess.PIPE, start_new_session=True) as watchdog:
        try:
            yield
        finally:
            end_runs([run])
            watchdog.kill()


if __name__ == "__main__":
    end_runs([Run(sys.argv[1])])
