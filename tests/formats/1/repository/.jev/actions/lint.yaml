format: 1
description: Lint the code
aliases: [style]
examples: [check the style]
effect: check
run: make lint
inputs: [scripts, Makefile]
hooks: [pre-commit, pre-push]
env_inputs: [LEVEL]
carry: [.env]
accept:
  - output: ^linted$
source: {file: Makefile, task: lint}
