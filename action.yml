name: review-cycle
description: Reviews a pull request strictly, with annotations, a job summary and a SARIF file.

inputs:
  base:
    description: The branch to compare with. By default the event says which.
    default: ""
  reviewers:
    description: One reviewer to a line. Those that review-cycle.toml names are never run.
    default: builtin
  min-score:
    description: Fail on a score under this one, even with no critical finding.
    default: ""
  waiver-label:
    description: Adding this label accepts the pull request's new waivers, until the next push.
    default: accept-waivers
  waiver-roles:
    description: The repository roles whose label counts, separated by commas.
    default: admin,maintain,write
  comments:
    description: "`true` keeps a summary and a thread for each finding on the pull request. It needs `pull-requests: write`."
    default: "false"
  token:
    description: Fetches history, looks up the role of whoever adds the label, and posts the comments.
    default: ${{ github.token }}

outputs:
  sarif:
    description: The path of the SARIF file. Empty if the review could not be started.
    value: ${{ steps.review.outputs.sarif }}
  json:
    description: The path of the JSON report, likewise.
    value: ${{ steps.review.outputs.json }}
  html:
    description: The path of the page, likewise.
    value: ${{ steps.review.outputs.html }}

runs:
  using: composite
  steps:
    - id: review
      shell: bash
      # Expressions go only into variables, where no shell reads them as code.
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_REVIEWERS: ${{ inputs.reviewers }}
        INPUT_MIN_SCORE: ${{ inputs.min-score }}
        INPUT_WAIVER_LABEL: ${{ inputs.waiver-label }}
        INPUT_WAIVER_ROLES: ${{ inputs.waiver-roles }}
        INPUT_COMMENTS: ${{ inputs.comments }}
        INPUT_TOKEN: ${{ inputs.token }}
        EVENT_ACTION: ${{ github.event.action }}
        EVENT_LABEL: ${{ github.event.label.name }}
        EVENT_SENDER: ${{ github.event.sender.login }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        EVENT_BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        EVENT_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/ci/github.sh"
