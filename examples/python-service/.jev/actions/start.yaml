description: Start the HTTP service
aliases: [serve]
service: true
run: python3 -m greeter
accept:
  - run: python3 scripts/health.py
