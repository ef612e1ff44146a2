description: Roll back to the previous local release
run: scripts/rollback.sh
accept:
  - file: releases/current/greeter.pyz
