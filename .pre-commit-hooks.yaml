- id: review-cycle
  name: review-cycle
  description: Reviews what is staged, and blocks on a critical finding.
  entry: review-cycle hook pre-commit
  language: rust
  stages: [pre-commit]
  pass_filenames: false
  # A commit that only deletes files can break their importers.
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: review-cycle-push
  name: review-cycle
  description: Reviews the commits that a push would send, and blocks on a critical finding.
  entry: review-cycle hook pre-push
  language: rust
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
