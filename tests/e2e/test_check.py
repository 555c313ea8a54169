"""`culens check`, its baselines, its policy and its formats, on real compiles."""

import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import tomllib
from harness import REPOSITORY, Project, hungry, validate

FILE = "a<b>|c & *d* @e#1.cu"
TRICKY = """template <bool B> struct Tag {};
template <int N> __global__ void pick(Tag<((N | 1) > 2)>, double* d) { d[0] = d[1] * d[2] + N; }
template __global__ void pick<3>(Tag<true>, double*);
"""
LAUNCH = "void go(float* d) { wide<<<1, 1024>>>(d, 1); }\n"
BOUNDS = "__launch_bounds__(1024)"
OLD = hungry("always", BOUNDS, 72) + hungry("tight", BOUNDS, 8) + hungry("wide", "", 8) + LAUNCH + TRICKY
NEW = (
    "\n\n" + hungry("always", BOUNDS, 72) + hungry("tight", BOUNDS, 72) + hungry("wide", "", 72) + LAUNCH + TRICKY
)
ANALYZE = ("analyze", ".", "--device-only", "--arch", "sm_80")
REGRESSIONS = {"launch-will-fail", "spills-grew", "occupancy-dropped"}


@pytest.fixture(scope="module")
def analyzed(shared_project):
    """Run 1 is the commit `HEAD^`, and run 2 a regression."""
    for source in (OLD, NEW):
        shared_project.write("k.cu", source)
        shared_project.commit()
        shared_project.culens(*ANALYZE)
    shared_project.culens("report", 1, "--format", "json", "-o", "report.json")
    shared_project.culens("baseline", 1, "-o", "baseline.json")
    return shared_project


@pytest.fixture
def runs(analyzed):
    yield analyzed
    for name in ("culens.toml", "culens-baseline.json"):
        (analyzed.root / name).unlink(missing_ok=True)


def failures(comparison):
    return {breach["check"] for breach in comparison["breaches"] if breach["fails"]}


@pytest.mark.parametrize("baseline", ["1", "HEAD^", "report.json", "baseline.json"])
def test_every_kind_of_baseline_gives_the_same_verdict(runs, baseline):
    comparison = runs.json("check", "--baseline", baseline, code=1)
    validate(comparison, "comparison")
    assert comparison["verdict"] == "fail" and failures(comparison) == REGRESSIONS
    assert [c["name"].split("(")[0] for c in comparison["changes"]] == ["wide", "tight"]
    assert runs.json("check", 1, "--baseline", baseline)["changes"] == []


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json", "sarif", "junit"])
def test_every_format_says_why_its_base_was_chosen(runs: Project, form: str) -> None:
    assert "it is the only run of HEAD" in runs.culens("diff", "HEAD^", "--format", form).stdout


def test_diff_shows_the_verdict_and_exits_with_0(runs):
    assert runs.json("diff", 1, 2)["verdict"] == "fail"
    assert runs.json("check", 1, "--baseline", 2)["resolved_findings"]


def test_the_lines_that_gained_spills_are_named(runs):
    (change,) = [c for c in runs.json("diff", 1, 2)["changes"] if c["spill_lines"]]
    worst = change["spill_lines"][0]
    assert re.search(r"\+\+step|live\[i\] \* live", NEW.splitlines()[worst["line"] - 1])
    assert worst["base_instructions"] == 0 and worst["loop_depth"] > 0


def test_a_missing_baseline_is_no_pass(runs):
    assert "culens baseline" in runs.refusal("check")
    assert "gone.json" in runs.refusal("check", "--baseline", "gone.json")
    assert "nightly" in runs.refusal("check", "--baseline", "nightly")
    assert failures(runs.json("check", "--no-baseline", code=1)) == {"launch-will-fail"}


def test_the_committed_baseline_is_found_from_any_folder(runs):
    text = runs.culens("baseline", 2).stdout
    validate(json.loads(text), "baseline")
    assert str(runs.root) not in text and sum('"name"' in line for line in text.splitlines()) == 4
    runs.write("culens-baseline.json", text)
    runs.write("deep/keep", "")
    assert runs.json("check", cwd="deep")["verdict"] == "pass"
    runs.write("culens.toml", '[check]\nbaseline = "baseline.json"\n')
    assert runs.json("check", cwd="deep", code=1)["verdict"] == "fail"


def test_a_narrowed_report_is_no_pass(runs):
    runs.culens("report", 1, "--filter", "wide", "--format", "json", "-o", "part.json")
    comparison = runs.json("check", "part.json", "--baseline", 1, code=1)
    assert "incomplete-run" in failures(comparison)
    assert {c["kind"] for c in comparison["changes"]} == {"unmeasured"}


def test_instruction_budgets_read_the_code(runs):
    def breaches(keys):
        runs.write("culens.toml", f'[[budget]]\nkernel = "pick<*>"\n{keys}\n')
        return runs.json("check", 1, "--baseline", 1, code=None)["breaches"]

    assert breaches('require_sass = "DFMA"\nforbid_sass = ["HMMA"]\nrequire_ptx = "fma.f64"') == []
    (forbidden,) = breaches('forbid_sass = "dfma"')
    assert forbidden["fails"] and "d[1] * d[2]" in OLD.splitlines()[forbidden["line"] - 1]
    (required,) = breaches('require_ptx = "mma.sync"')
    assert required["fails"] and "no mma.sync" in required["message"]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("[[budget]]\n\nmax_regsters = 64", "`max_regsters` is unknown"),
        ("\n\n[[budget]]\nkernel = 'k'", "sets no limit"),
        ("[check]\n\nfail_on = ['spill']", '"spill"'),
        ("\n\n[[waiver]]\ncheck = 'spills-grew'", "`reason` is required"),
        ("[[waiver]]\nreason = 'r'\ncheck = 'incomplete-run'", "always fails"),
        ("[[budget]]\nmax_registers = 1\narch = 'hopper'", "no architecture"),
        ("[[budget]]\n\nmin_occupancy = '50%'", "has to be a number"),
    ],
)
def test_a_mistake_in_the_policy_is_an_error_with_its_line(project, text, cause):
    project.write("culens.toml", text)
    message = project.refusal("check")
    assert "culens.toml:3: " in message and cause in message


def test_the_schema_and_the_manual_have_the_keys_that_culens_takes(project):
    schema = json.loads((REPOSITORY / "schema/settings.schema.json").read_text())
    manual = (REPOSITORY / "docs/configuration.md").read_text()

    def keys_of(text):
        project.write("culens.toml", text)
        return set(project.refusal("check").strip().split("the keys here are ")[1].split(", "))

    assert keys_of("unknown = 1") == set(schema["properties"])
    for name, section in schema["properties"].items():
        keys = keys_of(f"[[{name}]]\nunknown = 1" if "items" in section else f"[{name}]\nunknown = 1")
        if name == "rules":
            assert keys == set(schema["$defs"]["rule"]["enum"])
        else:
            assert keys == set(section.get("items", section)["properties"])
            assert [key for key in keys if f"`{key}`" not in manual] == []
    for page in ("configuration", "ci"):
        for example in re.findall(r"```toml\n(.*?)```", (REPOSITORY / f"docs/{page}.md").read_text(), re.DOTALL):
            validate(tomllib.loads(example), "settings")
            project.write("culens.toml", example)
            assert "culens.toml:" not in project.refusal("runs")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data.replace("\u2060", ""))


def test_users_text_stays_text_in_every_format(runs):
    name = "a<b>|c`d`<script>x</script>[e](f)_g_{0}"
    reason = "</details> **ours** & <b>@team</b> ![x](y)"
    for run in (1, 2):
        text = runs.culens("report", run, "--format", "json").stdout
        runs.write(f"{run}.json", text.replace("tight", name).replace("k.cu", FILE))
    runs.write("culens.toml", f'[[waiver]]\ncheck = "launch-will-fail"\nreason = "{reason}"\n')
    forms = [word for form in ("markdown", "html", "junit", "sarif") for word in ("--also", f"{form}=out.{form}")]
    terminal = runs.culens("check", "2.json", "--baseline", "1.json", "--all", *forms, code=1).stdout
    assert name in terminal and reason in terminal

    markdown = runs.run("cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", "out.markdown").stdout
    html = (runs.root / "out.html").read_text()
    for page in (Page(markdown), Page(html)):
        assert name in page.texts and any(text.startswith(FILE) for text in page.texts)
        assert any(f"{name} spills" in text for text in page.texts) and any(reason in text for text in page.texts)
        assert "table" in page.tags and not page.tags & {"script", "b", "a", "img", "em", "link"}
    assert "@team" not in markdown

    suite = ElementTree.parse(runs.root / "out.junit").find("testsuite")
    failed = [failure.get("message") for failure in suite.iter("failure")]
    assert len(failed) == int(suite.get("failures")) and any(name in message for message in failed)
    assert [skipped.get("message") for skipped in suite.iter("skipped")] == [reason]
    assert len({case.get("name") for case in suite.iter("testcase")}) == int(suite.get("tests"))

    (sarif,) = json.loads((runs.root / "out.sarif").read_text())["runs"]
    results = {(r["ruleId"], r["baselineState"]): r for r in sarif["results"]}
    assert all(sarif["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] == r["ruleId"] for r in sarif["results"])
    spill = results["spills-grew", "new"]
    assert spill["level"] == "error" and spill["message"]["text"].startswith("a<b>|c`d`")
    assert "{{0}}" in spill["message"]["text"] and "[e](f)" not in spill["message"]["text"]
    place = spill["locations"][0]["physicalLocation"]["artifactLocation"]
    assert place["uri"] == "a%3Cb%3E%7Cc%20%26%20%2Ad%2A%20%40e%231.cu"
    assert results["launch-will-fail", "new"]["suppressions"][0]["justification"] == reason
    assert ("register-spill", "unchanged") in results


def test_a_file_that_is_broken_left_out_or_deleted(project):
    for name in ("kept", "other"):
        project.write(f"{name}.cu", f"__global__ void {name}(int* d) {{ d[0] = 1; }}\n")
    project.commit()
    project.culens(*ANALYZE)

    def outcome(*analyze, code):
        project.culens(*analyze, code=None)
        comparison = project.json("check", "--baseline", 1, code=code)
        return [(c["kind"], c["gap"]) for c in comparison["changes"]], failures(comparison)

    left_out = ([("unmeasured", "not-analyzed")], {"kernel-unmeasured"})
    assert outcome("analyze", "kept.cu", *ANALYZE[2:], code=1) == left_out
    project.write("other.cu", "oops")
    assert outcome(*ANALYZE, code=1) == ([("unmeasured", "failed")], {"compile-failed"})
    assert "other.cu did not compile" in project.refusal("baseline")
    (project.root / "other.cu").unlink()
    assert outcome(*ANALYZE, code=0) == ([("removed", None)], set())
    project.commit()
    assert outcome(*ANALYZE, code=0) == ([("removed", None)], set())
    # The commit decides, whatever is checked out by now.
    project.run("git", "checkout", "--quiet", "HEAD^")
    assert [c["kind"] for c in project.json("diff", 1)["changes"]] == ["removed"]
    assert [c["kind"] for c in project.json("diff", 1, 2)["changes"]] == ["unmeasured"]
