"""Whether a test ran a fix, as coverage.py, Node and Go measure it."""

import json
import shlex

import pytest
from conftest import Repo

PYTHON = {
    "my shöp.py": "def used():\n    return max(\n        1,\n        OLD,\n    )\n\n\ndef unused():\n    return OLD\n",
    "test_shop.py": "import importlib, unittest\n\n\nclass Shop(unittest.TestCase):\n"
    "    def test_used(self):\n        self.assertTrue(importlib.import_module('my shöp').used())\n",
}
NODE = {
    "my shöp.mjs": "\ufeff// 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀\r\nexport function used() {\r\n  return 1 +\r\n    OLD;\r\n}\r\n"
    "\r\n\r\nexport function unused() {\r\n  return OLD;\r\n}\r\n",
    "shop.test.mjs": "import test from 'node:test';\nimport { used } from './my shöp.mjs';\ntest('used', () => { used(); });\n",
}
GO = {
    "shop.go": "package shop\n\nfunc Used() int {\n\treturn OLD\n}\n\n\nfunc Unused() int {\n\treturn OLD\n}\n",
    "shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestUsed(t *testing.T) { Used() }\n',
    "go.mod": "module example.invalid/shop\n\ngo 1.19\n",
}


def fixed_lines(repo: Repo, files: dict[str, str], command: str) -> dict[str, list[str]]:
    (repo.root / "shop.py").unlink()
    for path, text in files.items():
        repo.write(path, text)
    path = next(iter(files))
    repo.write("../critical.json", json.dumps({"findings": [{"severity": "critical", "kind": "correctness", "message": "wrong"}]}))
    reviewer = f"cmd:if grep -q OLD '{path}'; then cat ~/critical.json; else echo '{{\"findings\": []}}'; fi"
    run = ["review-cycle", "run", "--format=json", "--reviewer", reviewer, "--fixer", f"cmd:sed -i s/OLD/2/ '{path}'", "--test", command]
    return json.loads(repo.sh(f"{shlex.join(run)} 2>/dev/null"))["tests"][0]["fixed_lines"]


@pytest.mark.parametrize(("files", "command"), [(PYTHON, "python -m unittest"), (NODE, "node --test"), (GO, "go test -v ./...")])
def test_the_runtime_tells_which_fixed_lines_ran(repo: Repo, files: dict[str, str], command: str) -> None:
    path = next(iter(files))
    assert fixed_lines(repo, files, command) == {"ran": [f"{path}:4"], "missed": [f"{path}:9"], "unknown": []}
    assert repo.sh("git status --porcelain").count("\n") == len(files)


def test_a_test_that_fails_only_while_it_is_measured_fails_no_fix(repo: Repo) -> None:
    shy = PYTHON["test_shop.py"] + "        self.assertNotIn('coverage', __import__('sys').modules)\n"
    assert len(fixed_lines(repo, PYTHON | {"test_shop.py": shy}, "python -m unittest")["unknown"]) == 2
