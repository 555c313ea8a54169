import fcntl
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import CULENS, FILL, SANITIZED, eventually

QUICK = ("--arch", "90", "--device-only", "--figures-only")


def host_compiler(project, misdeed):
    """Flags for a host compiler that does this when it preprocesses bad.cu."""
    script = project.script("g++", f'case "$*" in *bad.cu*) {misdeed};; esac\nexec /usr/bin/g++ "$@"')
    project.write("bad.cu", FILL)
    project.write("good.cu", FILL)
    return ("--", "-ccbin", script)


def is_gone(pid_file):
    return not Path("/proc", pid_file.read_text().strip()).exists()


@pytest.mark.parametrize(
    ("misdeed", "cause"),
    [
        ("kill -SEGV $$", "signal 11"),
        ("kill -KILL $$", "memory"),
        ("exec yes flooding the output", "printing too much"),
    ],
)
def test_a_compiler_that_dies_fails_its_unit_alone(project, misdeed, cause):
    report = project.json("analyze", "bad.cu", "good.cu", *QUICK, *host_compiler(project, misdeed), code=1)
    assert [unit["status"] for unit in report["units"]] == ["failed", "ok"]
    assert cause in report["units"][0]["diagnostics"][0]["message"]


def test_a_hanging_compiler_is_stopped(project):
    flags = host_compiler(project, "sleep 600 & echo $! > pid; wait")
    report = project.json("analyze", "bad.cu", *QUICK, "--timeout", "3", *flags, code=1)
    assert report["units"][0]["status"] == "timeout"
    assert is_gone(project.root / "pid") and not list(project.temporary.iterdir())


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_is_incomplete_and_its_work_reused(project, how):
    flags = host_compiler(project, "[ -e pid ] || { echo $$ > pid; exec sleep 600; }")
    words = ("analyze", "bad.cu", "good.cu", "-j", "2", *QUICK)
    with project.start(*words, *flags, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        eventually(
            lambda: (
                '"good.cu","variant":null,"status"'
                in project.culens("report", "--format", "json", code=None).stdout
            )
        )
        eventually((project.root / "pid").exists)
        assert "is writing" in project.refusal("prune")
        process.send_signal(how)
    assert process.returncode == -how
    eventually(lambda: is_gone(project.root / "pid"))
    leftovers = list(project.temporary.glob("culens-*"))
    assert bool(leftovers) == (how == signal.SIGKILL)
    for leftover in leftovers:
        os.utime(leftover, (0, 0))  # The next analysis removes those that are old and not in use.
    assert not project.json("report")["run"]["complete"]
    assert [unit["cached"] for unit in project.json(*words, *flags)["units"]] == [False, True]


def test_a_file_that_is_saved_in_mid_compile_is_compiled_again(project):
    flags = host_compiler(
        project, '[ -e done ] || { /usr/bin/g++ "$@"; touch done; sed -i s/fill/edited/ bad.cu; exit; }'
    )
    assert project.json("analyze", "bad.cu", *QUICK, *flags)["kernels"][0]["family"] == "edited"


def test_a_file_that_keeps_changing_is_not_stored_or_cached(project):
    flags = host_compiler(project, '/usr/bin/g++ "$@"; echo "// later" >> bad.cu; exit')
    (unit,) = project.json("analyze", "bad.cu", "--device-only", *flags)["units"]
    assert "changed while it was compiled" in unit["diagnostics"][0]["message"]
    assert "// later" not in project.culens("show", "fill", "--lines").stdout


def limited(project, limit, amount, *words):
    def apply():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(limit, (amount, amount))

    with project.start(
        *words, preexec_fn=apply, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        message = process.stderr.read()
    return process.returncode, message


def test_a_full_disk_loses_nothing(project):
    """A limit on the size of files stands in for it, as a test cannot mount a file system."""
    project.write("a.cu", FILL)
    report = project.json("analyze", "a.cu", *QUICK)
    project.culens("analyze", project.write("b.cu", FILL), *QUICK, "--db", "other.db")
    code, message = limited(project, resource.RLIMIT_FSIZE, 40_000, "merge", "other.db")
    assert code == 2 and "free space" in message
    code, message = limited(project, resource.RLIMIT_FSIZE, 300_000, "analyze", "b.cu", *QUICK)
    assert code == 2 and "set TMPDIR" in message and "culens-scratch" not in message
    assert project.json("report", "1") == report
    assert project.json("analyze", "b.cu", *QUICK)["kernels"][0]["registers"] == report["kernels"][0]["registers"]
    assert "No space left" in project.refusal("report", "-o", "/dev/full")


def test_a_read_only_folder(project):
    project.culens("analyze", project.write("a.cu", FILL), *QUICK)
    for path in (project.root, *project.root.rglob("*")):
        path.chmod(0o555)
    # Root would write there anyway.
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert "--db" in project.run(*bound, CULENS, "analyze", "a.cu", *QUICK, code=2).stderr
    assert "fill" in project.run(*bound, CULENS, "report").stdout
    project.run(*bound, CULENS, "analyze", "a.cu", *QUICK, "--db", project.temporary / "elsewhere.db")


def test_oversized_input_is_refused_under_a_memory_cap(project):
    project.write("a.cu", FILL)
    for name, words in (
        ("compile_commands.json", ()),
        ("flags", ("a.cu", "--", "-optf", "flags")),
        ("culens.toml", ()),
    ):
        os.truncate(project.write(name, ""), 8 << 30)
        cap = resource.RLIM_INFINITY if SANITIZED else 300 << 20
        code, message = limited(project, resource.RLIMIT_DATA, cap, "analyze", *words)
        assert code == 2 and name in message and "over the limit" in message
        (project.root / name).unlink()


def test_only_abandoned_folders_of_its_own_are_removed(project):
    kept = [
        project.temporary / name for name in ("culens-master", "culens-scratch-in-use", "culens-scratch-recent")
    ]
    for folder in kept:
        folder.mkdir()
        (folder / ".lock").touch()
    with (kept[1] / ".lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        for folder in kept[:2]:
            os.utime(folder, (0, 0))
        project.culens("analyze", project.write("a.cu", FILL), *QUICK)
    assert sorted(project.temporary.iterdir()) == kept
    for folder in kept:
        shutil.rmtree(folder)


def test_options_files_are_limited_together(project):
    project.write("flags", " " * (3 << 20) + "-optf flags")
    assert "together over the limit" in project.refusal(
        "analyze", project.write("a.cu", FILL), "--", "-optf", "flags"
    )
