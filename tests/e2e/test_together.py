import json
import sqlite3
import subprocess

from harness import CULENS, FILL, facts, hungry
from lsp_client import Client
from web.serving import Server


def test_two_analyses_the_editor_and_the_dashboard_share_a_database(project):
    edited = project.write("a.cu", FILL)
    project.write("b.cu", hungry())
    words = ("analyze", "a.cu", "b.cu", "--device-only", "--figures-only", "--no-cache", "--format", "json")
    alone = facts(json.loads(project.culens(*words).stdout))
    with (
        Server(project) as server,
        Client([CULENS, "lsp", "--trust"], project.root, environment=project.environment) as editor,
    ):
        analyses = [project.start(*words, stdout=subprocess.PIPE) for _ in range(2)]
        editor.open(edited, FILL.replace("fill", "unsaved"))
        while any(analysis.poll() is None for analysis in analyses):
            assert len(server.get("runs/1/kernels")["items"]) == 2
            editor.lenses(edited)
        assert [facts(json.loads(analysis.communicate()[0])) for analysis in analyses] == [alone, alone]
        editor.figures(edited, lambda figures: any("unsaved" in k["name"] for k in figures["kernels"]))
        assert [run["complete"] for run in server.get("runs")["items"]] == [True] * 3
        assert editor.shut_down() == 0
    assert sqlite3.connect(project.root / ".culens/culens.db").execute("PRAGMA integrity_check").fetchall() == [
        ("ok",)
    ]
