"""Succeed if the service that was started from this directory answers."""

import http.client
import json
import sys
from pathlib import Path

try:
    started = json.loads(Path("var/service.json").read_text())
    connection = http.client.HTTPConnection("127.0.0.1", started["port"], timeout=5)
    connection.request("GET", "/health")
    health = json.load(connection.getresponse())
except (OSError, ValueError) as error:
    sys.exit(f"The service is not up: {error}")
if health.get("pid") != started["pid"]:
    sys.exit(f"Another program answers on port {started['port']}")
