# A workflow to copy to .github/workflows/review.yml. See docs/ci.md.
name: Review

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]
  merge_group:

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: review
        uses: OWNER/review-cycle@main
        with:
          comments: true
      - if: ${{ !cancelled() && steps.review.outputs.html }}
        uses: actions/upload-artifact@v4
        with:
          name: review
          path: ${{ steps.review.outputs.html }}
