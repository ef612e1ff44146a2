- id: jev-check
  name: jev check
  description: Fail on invalid or stale Actions, and on drafts that a hook would run.
  entry: jev hook check
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: verify-before-push
  name: verify before push
  description: Run the pre-push checks on the commit being pushed. Sees one ref of a push; `jev install` sees all.
  entry: jev hook pre-push --managed
  language: python
  stages: [pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: repro-ci-lint
  name: reproduce CI's lint steps
  description: Run the lint steps of the GitHub workflows on the commit being pushed.
  entry: jev ci lint
  language: python
  additional_dependencies: [uv>=0.8]
  stages: [pre-push, manual]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
