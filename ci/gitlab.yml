# A GitLab job that reviews merge requests strictly. See docs/ci.md.
review-cycle:
  # Any image with bash, git, and either cargo or review-cycle itself.
  image: rust:1.95
  stage: test
  needs: []
  interruptible: true
  # The project's before_script and cache could run the change's code.
  inherit:
    default: [tags]
  variables:
    GIT_SUBMODULE_STRATEGY: none
    GIT_LFS_SKIP_SMUDGE: "1"
    # Where review-cycle is cloned from, which you must set, and which commit, tag or branch.
    REVIEW_CYCLE_REPOSITORY: ""
    REVIEW_CYCLE_REF: main
    # One to a line. Those that review-cycle.toml names are never run.
    REVIEW_CYCLE_REVIEWERS: builtin
    REVIEW_CYCLE_MIN_SCORE: ""
    # The label LABEL::COMMIT accepts the new waivers of that commit.
    REVIEW_CYCLE_WAIVER_LABEL: accept-waivers
    # User names, separated by commas. If set, the label counts only in pipelines that they start.
    REVIEW_CYCLE_MAINTAINERS: ""
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - rm -rf review-cycle-report
    - tool=$(mktemp -d)
    - git init --quiet "$tool"
    - git -C "$tool" fetch --quiet --depth=1 "${REVIEW_CYCLE_REPOSITORY:?}" "$REVIEW_CYCLE_REF"
    - git -C "$tool" checkout --quiet FETCH_HEAD
    - bash "$tool/ci/gitlab.sh"
  artifacts:
    when: always
    paths: [review-cycle-report/]
    reports:
      codequality: review-cycle-report/code-quality.json
