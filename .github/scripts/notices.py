"""Writes LICENSE-THIRD-PARTY: the licences of the crates that a target's program is built from."""

import argparse
import json
import subprocess
from collections import defaultdict
from pathlib import Path

NOTICES = ("LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")


def texts_in(crate: Path) -> list[str]:
    files = (path for path in sorted(crate.iterdir()) if path.name.upper().startswith(NOTICES))
    return [path.read_text("utf-8", "replace").strip() for path in files if path.is_file()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    target = parser.parse_args().target

    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))

    crates_by_text: defaultdict[str, list[str]] = defaultdict(list)
    for crate in metadata["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if crate["source"] and name in linked:
            pointer = f"The crate holds no licence file. See {crate['repository']}"
            for text in texts_in(Path(crate["manifest_path"]).parent) or [pointer]:
                crates_by_text[text].append(f"{name} ({crate['license']})")

    sections = ("\n".join(["=" * 80, *crates, "", text]) for text, crates in crates_by_text.items())
    Path("LICENSE-THIRD-PARTY").write_text("\n\n".join(sections) + "\n", "utf-8")


if __name__ == "__main__":
    main()
