"""Packs a wheel's program with its man page, completions and licences, beside the wheel."""

import argparse
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

GENERATED = {
    "man/review-cycle.1": ["man"],
    "completions/review-cycle.bash": ["completions", "bash"],
    "completions/_review-cycle": ["completions", "zsh"],
    "completions/review-cycle.fish": ["completions", "fish"],
    "completions/review-cycle.ps1": ["completions", "powershell"],
    "schemas/config.json": ["schema", "config"],
    "schemas/output.json": ["schema", "output"],
}


def extract_program(wheel: Path, folder: Path) -> Path:
    with zipfile.ZipFile(wheel) as contents:
        (member,) = (name for name in contents.namelist() if ".data/scripts/" in name)
        program = folder / PurePosixPath(member).name
        program.write_bytes(contents.read(member))
    program.chmod(0o755)
    return program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("wheel", type=Path)
    arguments = parser.parse_args()
    name = f"review-cycle-{arguments.target}"

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        folder.mkdir()
        program = extract_program(arguments.wheel, folder)
        for path, command in GENERATED.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_bytes(subprocess.check_output([program, *command]))
        for document in ["README.md", "LICENSE", "LICENSE-THIRD-PARTY"]:
            shutil.copy(document, folder)
        kind = "zip" if "windows" in arguments.target else "gztar"
        print(shutil.make_archive(str(arguments.wheel.resolve().parent / name), kind, scratch, name))


if __name__ == "__main__":
    main()
