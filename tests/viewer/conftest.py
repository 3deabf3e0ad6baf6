import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from viewer.viewing import HOSTILE, PROTOTYPE, command, experiment, viewer

import dynaeval

expect.set_options(timeout=30_000)

DEBATE = """
goal: Talk it over.
rules: Be brief.
roles: {speaker: Speak., critic: Answer.}
task: "The topic: {topic}"
dataset: topics.jsonl
max_rounds: 2
criteria: {rigour: Checks its claims., clarity: Is easy to follow.}
"""


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """A small judged run with fouls, prices, drafts, tools and trouble, whose every name is awkward."""
    home = tmp_path_factory.mktemp("viewer")
    (home / "debate.yaml").write_text(DEBATE)
    (home / "topics.jsonl").write_text(
        "".join(
            f'{{"id": "<b>{n}</b>", "topic": "<script>window.pwned={n}</script> 成语"}}\n' for n in range(4)
        )
    )
    file = experiment(
        home,
        models={HOSTILE: "python/cast:careful", PROTOTYPE: "python/cast:sloppy"},
        judge="python/cast:judge",
        trials=4,
        games=[
            {"game": "public-goods", "name": "<i>goods</i>", "rounds": 2},
            {"game": "translation", "dataset": "starter", "trials": 2},
            {"game": "support-desk", "perturb": ["ambiguity"], "max_steps": 3, "trials": 2},
            {"game": "debate.yaml", "trials": 2},
        ],
    )
    return dynaeval.run(file, out=home / "run")


@pytest.fixture
def copy(run, tmp_path):
    """The same run, for a test that changes it."""
    shutil.copytree(run.folder.parent, tmp_path / "copy")
    return dynaeval.load(tmp_path / "copy" / "run")


@pytest.fixture(scope="session")
def served(run):
    with viewer(run.folder) as address:
        yield address


@pytest.fixture(scope="session")
def filed(run, tmp_path_factory):
    out = tmp_path_factory.mktemp("static")
    done = command("view", run.folder, "--static", out)
    assert done.returncode == 0, done.stderr
    return f"{out.as_uri()}/"


@pytest.fixture(params=["served", "filed"])
def address(request):
    """The viewer from its server, and then from plain files on disk."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def browser(run):
    """Playwright keeps an event loop running, so it must not outlive these tests' modules."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page that fails its test if it logs anything, runs foreign code or calls another origin."""
    faults, origins = [], set()
    with browser.new_context() as context:
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: origins.add(tuple(request.url.split("/")[:3])))
        yield page
        if page.url != "about:blank":
            assert page.evaluate("[window.pwned, document.images.length]") == [None, 0]
    assert faults == []
    assert len(origins) <= 1
