"""The process that stays beside a service and keeps its log masked and bounded: `keeper LOG COMMAND…`."""

import os
import select
import signal
import subprocess
import sys

from jevdo.masking import Masker, dotenv_values

MAX_LOG_BYTES = 1024 * 1024
"""The log is then moved to LOG.1, replacing the one before."""


def _append(log: str, data: bytes, masker: Masker) -> None:
    try:
        if os.path.exists(log) and os.path.getsize(log) > MAX_LOG_BYTES:
            os.replace(log, f"{log}.1")
        with open(log, "ab") as file:
            file.write(os.fsencode(masker.secrets(os.fsdecode(data))))
    except OSError:
        pass  # A full disk costs the log, not the service.


def keep(log: str, command: list[str]) -> int:
    service = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert service.stdout
    # The service needs a reader while it shuts down.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    masker, pending, output = Masker(os.environ, *dotenv_values(["."])), b"", service.stdout.fileno()
    while True:
        # What a failed service left in the background may hold the pipe open.
        failed = service.poll() not in (None, 0, -signal.SIGTERM, 128 + signal.SIGTERM)
        # An unfinished line waits a moment for its end, so that no secret is split between two writes.
        idle = not select.select([output], [], [], 0.1 if pending else 1)[0]
        data = b"" if idle else os.read(output, 1 << 16)
        pending += data
        end = pending.rfind(b"\n") + 1 if data and len(pending) < MAX_LOG_BYTES and not failed else len(pending)
        if end:
            _append(log, pending[:end], masker)
        pending = pending[end:]
        if failed or not (idle or data):
            code = service.wait()
            return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1], sys.argv[2:]))
