rules:
  unpinned-uses:
    config:
      # These follow their makers' release tags. Any other action needs a commit hash.
      policies:
        actions/*: ref-pin
        mamba-org/setup-micromamba: ref-pin
        PyO3/maturin-action: ref-pin
        pypa/gh-action-pypi-publish: ref-pin
