"""The installed program, away from its build folder."""

import shutil

from harness import CULENS, FILL, REPOSITORY, kernel
from lsp_client import Client
from web.serving import Server

BUILD = CULENS.parent.parent


def test_the_package_works_where_it_is_unpacked(project):
    project.run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packed")
    (package,) = (project.root / "packed").glob("*.deb")
    depends = project.run("dpkg-deb", "--field", package, "Depends").stdout
    assert all(name in depends for name in ("libclang-cpp22", "libclang-common-22-dev", "libsqlite3"))
    project.run("dpkg-deb", "--extract", package, "unpacked")
    prefix = project.root / "unpacked/usr"
    project.write("a.cu", FILL + "void host() { fill<<<1, 96>>>(nullptr, 0); }\n")
    assert "96" in project.run(prefix / "bin/culens", "analyze", "a.cu", "--device-only").stdout
    assert kernel(project.json("report"), "fill")["occupancy"]["block"] == 96
    with Server(project, program=prefix / "bin/culens") as server:
        assert b"<title>culens" in server.request("/").body
        assert server.get("runs/latest/kernels")["items"][0]["family"] == "fill"
    with Client([prefix / "bin/culens", "lsp"], project.root, environment=project.environment) as editor:
        editor.open(project.root / "a.cu", FILL.replace("fill", "unsaved"))
        editor.figures(
            project.root / "a.cu", lambda figures: any("unsaved" in k["name"] for k in figures["kernels"])
        )
        assert editor.shut_down() == 0
    built = {path.name for path in (BUILD / "libexec/culens").iterdir() if not path.is_symlink()}
    assert {path.name for path in (prefix / "libexec/culens").iterdir()} == built
    assert (prefix / "share/man/man1/culens.1").read_text().count(".SS culens ") > 15
    assert "Preact" in (prefix / "share/doc/culens/NOTICES.md").read_text()


def test_bash_completes_commands_options_and_choices(project):
    project.culens("manual", "bash", "-o", "completion")
    script = '. ./completion; COMP_WORDS=(culens "$@"); COMP_CWORD=$#; _culens; echo "${COMPREPLY[@]}"'
    for words, expected in (
        (["ana"], "analyze"),
        (["analyze", "--dev"], "--device-only"),
        (["export", "--what", "c"], "cubin"),
    ):
        assert project.run("bash", "-c", script, "bash", *words).stdout.strip() == expected


def test_the_install_script_builds_each_version_of_its_checkout_once(project):
    """The checkout's `dev` stands in for the real one, which takes a whole optimized build."""
    for name in ("analyzer/a", "cli/a", "cmake/a", "lsp/a", "packaging/a", "schema/a", "web/a"):
        project.write(f"checkout/{name}", "1")
    for name in ("CMakeLists.txt", "CMakePresets.json"):
        project.write(f"checkout/{name}", "")
    script = project.script("checkout/integrations/install.sh", "")
    shutil.copy(REPOSITORY / "integrations/install.sh", script)
    project.script(
        "checkout/dev",
        """cd "$(dirname "$0")" && echo built >>../builds && mkdir -p build/culens-1/bin
printf '#!/bin/sh\\necho culens %s\\n' "$(cat cli/a)" >build/culens-1/bin/culens
chmod +x build/culens-1/bin/culens && tar -C build -czf build/culens-1.tar.gz culens-1""",
    )
    assert [project.run(script, folder).stdout for folder in ("one", "two")] == ["culens 1\n"] * 2
    project.write("checkout/cli/a", "2")
    assert project.run(script, "one").stdout == "culens 2\n"
    (archive,) = (project.root / ".culens/program").iterdir()
    assert project.run(script, "with blank", archive).stdout == "culens 2\n"
    assert project.run(script, "from URL", archive.as_uri()).stdout == "culens 2\n"
    assert (project.root / "builds").read_text() == "built\n" * 2
    assert "cannot unpack builds" in project.run(script, "three", "builds", code=2).stderr
