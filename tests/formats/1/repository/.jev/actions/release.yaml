description: Release a version
effect: irreversible
clean: false
needs: [{action: lint}]
watch: [scripts/common.sh]
params:
  bump: {choices: [patch, minor], default: patch, description: How much}
  notes: {files: Makefile, default: Makefile}
  since: {refs: main, default: main}
  name: {pattern: "[a-z]+", default: next}
run: [echo "$bump", exit 3]
accept:
  - file: dist/*
  - run: "true"
  - judge: The output names a version
