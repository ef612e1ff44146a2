description: 运行测试
effect: check
run: npm test
reuse: false
timeout: 10m
projects:
  api: {cwd: api, env: {VERSION: 3.10}}
