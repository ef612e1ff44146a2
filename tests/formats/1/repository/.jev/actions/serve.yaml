description: Start the server
service: true
shell: sh -e
run: just serve
accept:
  - port: 8000
  - http: http://localhost:8000/
