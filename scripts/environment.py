"""Makes .venv and installs the checkout in it: python3 scripts/environment.py [dev]

It needs neither root nor Debian's python3-venv, and does nothing if .venv is up to date.
"""

import fcntl
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
STAMP = VENV / "installed.json"
# The tests use only its ap_int headers, so its dependencies are left out.
HEADERS = "hls4ml>=1.3,<2"
TIMEOUT = 1800


def say(message):
    print("pynq-pqc: " + message, file=sys.stderr, flush=True)


def run(*command, **options):
    subprocess.run([str(word) for word in command], check=True, timeout=TIMEOUT, **options)


def works(python, code):
    """Return whether `python` exists and runs `code`."""
    try:
        run(python, "-c", code, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.SubprocessError):
        return False
    return True


def base_python():
    """This Python or another on the PATH. cocotb 1.9, which the tests use, stops at 3.13."""
    names = [sys.executable] + ["python3.{}".format(minor) for minor in range(10, 20)]
    for newest in (13, 99):
        check = "import sys; assert (3, 10) <= sys.version_info[:2] <= (3, {})".format(newest)
        for name in names:
            if works(name, check):
                return name
    sys.exit("pynq_pqc needs Python 3.10 or later: install one, or run `make PYTHON=/path/to/it`")


def debian_pip(work):
    """Unpack pip's wheel from Debian's package into `work`; this changes nothing else."""
    say("this Python has no ensurepip, so pip comes from Debian's python3-pip-whl")
    (work / "lists" / "partial").mkdir(parents=True)
    apt = ["apt-get", "-qq", "-o", "Dir::State::Lists={}/lists".format(work)]
    apt += ["-o", "Dir::Cache={}".format(work)]
    run(*apt, "update", stderr=subprocess.DEVNULL)
    run(*apt, "download", "python3-pip-whl", cwd=str(work))
    run("dpkg-deb", "-x", next(work.glob("*.deb")), work / "files")
    return next(work.glob("files/**/pip-*.whl"))


def create():
    base = base_python()
    say("creating .venv with " + base)
    if works(base, "import ensurepip"):
        run(base, "-m", "venv", "--clear", VENV)
        return
    if not shutil.which("apt-get"):
        sys.exit("{} has no ensurepip: install your system's python3-venv package".format(base))
    run(base, "-m", "venv", "--clear", "--without-pip", VENV)
    with tempfile.TemporaryDirectory() as work:
        Path(work).chmod(0o755)
        wheel = debian_pip(Path(work))
        run(PYTHON, wheel / "pip", "install", "-q", "--no-index", wheel)


def install(dev):
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + HEADERS.encode()).hexdigest()
    try:
        old = json.loads(STAMP.read_text())
    except (OSError, ValueError):
        old = {}
    # A virtual environment does not survive a move.
    if old.get("root", str(ROOT)) != str(ROOT) or not works(PYTHON, "import pip"):
        create()
    elif old.get("recipe") == recipe and (old.get("dev") or not dev):
        return
    pip = [PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", "--no-compile"]
    if dev:
        say("installing pynq_pqc, its test and benchmark packages and hls4ml from PyPI into .venv")
        run(*pip, "-e", ".[dev]", cwd=str(ROOT))
        run(*pip, "--no-deps", HEADERS)
    else:
        say("installing pynq_pqc, with its dependencies from PyPI, into .venv")
        run(*pip, "-e", ".", cwd=str(ROOT))
    STAMP.write_text(json.dumps({"root": str(ROOT), "recipe": recipe, "dev": dev}))


def main():
    if sys.argv[1:] not in ([], ["dev"]):
        sys.exit("usage: environment.py [dev]")
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            install(dev=bool(sys.argv[1:]))
        except (OSError, subprocess.SubprocessError) as error:
            sys.exit("could not set up .venv: {}".format(error))


if __name__ == "__main__":
    main()
