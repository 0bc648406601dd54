"""What outlasts a visit: saves, the result, a learning system's record, and a host page."""

import json
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from pages import files_of, npm_file
from visiting import SPY, STUDIO, told, world_of

import worldcue
from worldcue.cli import main

# kept/save-1.json is a visit to this world, after one press of E.
GAME = f"""{STUDIO} Page {{ resumable }} Variable best 0 shown saved Variable name "" saved Variable steps 0 shown
    translation 0 1.6 0 SpatialGraph < Touch Knock > Door Box Move Door by 2 0 0 is Open When KeyUp E play (Timer)
    When Key E play (Set steps to steps + 1), play (Set best to max(best, steps)), play (Set name to "A \\"b\\""), forward Open"""
KEPT = Path(__file__).with_name("kept")
REPORTING = "Variable points 15 When Key E play (Report score points of 20 passed points >= 12)"


def values(page):
    page.frames(3)
    return page.page.locator("#values span").all_text_contents()


def press(page, times=1):
    page.page.keyboard.press("e")
    page.wait_for("Key", "E", times)


def reload(page):
    page.page.reload()
    page.page.wait_for_selector("#loading", state="hidden")


def with_storage(text):
    return f"Storage.prototype.getItem = () => {json.dumps(text)}"


def test_a_visit_is_resumed_and_still_replays_from_its_start(visit, tmp_path):
    text = f"{GAME} Plane translation 3 9 0 SpatialGraph Ball Sphere {{ mass 1 }}"
    page = visit(text)
    page.page.keyboard.down("e")
    page.wait_for("Finished", "Open")
    earlier = told(page.page.evaluate("trace"))
    reload(page)
    assert page.focused() == "Resume"
    page.page.keyboard.press("Enter")
    page.wait_for("KeyUp", "E")
    assert (values(page), page.names("Startup")) == (["best: 1", "steps: 1"], [])
    page.click((2, 1.6, 0), "Knock")
    page.check_replay(text, tmp_path, earlier)


def test_saved_variables_outlast_a_new_start_and_a_new_version_but_the_visit_does_not(
    visit, tmp_path
):
    page = visit(GAME)
    press(page)
    reload(page)
    page.page.get_by_role("button", name="Start again").click()
    page.wait_for("Startup")
    assert values(page) == ["best: 1", "steps: 0"]
    assert page.saved().splitlines()[2:4] == ["0 saved best 1", r'0 saved name "A \"b\""']
    press(page)
    press(page, 2)
    page.check_replay(GAME, tmp_path)
    worldcue.save(world_of(f"Sphere {GAME}"), tmp_path / "world.html")
    reload(page)
    page.wait_for("Startup")
    assert "has changed since your last visit" in page.text("#warning")
    assert values(page) == ["best: 2", "steps: 0"]


@pytest.mark.parametrize(
    ("change", "shown", "warning"),
    [
        ({}, ["best: 1", "steps: 1"], ""),
        ({"format": 2}, ["best: 0", "steps: 0"], "This world has changed"),
        (
            {"visit": {"snapshot": {"state": "{"}}},
            ["best: 1", "steps: 0"],
            "Your last visit could ",
        ),
    ],
    ids=["kept", "later", "damaged"],
)
def test_a_kept_save_is_read_and_another_is_refused(visit, tmp_path, change, shown, warning):
    worldcue.save(world_of(GAME), path := tmp_path / "game.html")
    world = json.loads(files_of(path)["world.json"])["fingerprint"]
    save = json.loads((KEPT / "save-1.json").read_text()) | {"world": world} | change
    page = visit(path, before=with_storage(json.dumps(save)))
    page.page.wait_for_selector("#loading", state="hidden")
    page.page.keyboard.press("Escape")
    page.until("values.textContent")
    page.click((0 if change else 2, 1.6, 0), "Knock")
    assert (values(page), page.text("#warning")[:22]) == (shown, warning)


def test_blocked_storage_is_told_and_does_no_harm(visit):
    block = "Object.defineProperty(self, 'localStorage', { get() { throw new DOMException('', 'SecurityError'); } })"
    page = visit(GAME, before=block)
    press(page)
    assert values(page) == ["best: 1", "steps: 1"]
    assert page.text("#warning") == "This browser cannot keep your progress for next time."


def test_full_storage_keeps_the_variables_if_not_the_visit(visit):
    page = visit(GAME)
    page.page.evaluate("""let text = "";
      for (let size = 2 ** 23; size >= 1; size /= 2) {
        try { localStorage.other = text + "x".repeat(size); text = localStorage.other; } catch {}
      }
      void (localStorage.other = text.slice(100));""")
    press(page)
    page.page.get_by_text("cannot keep your progress").wait_for()
    reload(page)
    page.wait_for("Startup")
    assert values(page) == ["best: 1", "steps: 0"]


def test_a_result_can_be_downloaded(visit):
    page = visit(f'ScreenTheme {{ title "Fire drill" }} {REPORTING}')
    assert page.page.is_hidden("#result")
    press(page)
    with page.page.expect_download() as download:
        page.page.get_by_role("button", name="Download your result").click()
    assert download.value.suggested_filename == "Fire drill result.txt"
    lines = Path(download.value.path()).read_text().splitlines()
    assert lines[:3] == ["Fire drill", "Score: 15 of 20", "Passed: yes"]


@pytest.fixture
def sites(tmp_path):
    """Three origins on this machine, which all serve the test's folder."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    servers = [ThreadingHTTPServer(("127.0.0.1", 0), handler) for _ in range(3)]
    for server in servers:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
    yield [f"http://127.0.0.1:{server.server_port}" for server in servers]
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def framed(chromium, tmp_path):
    """Opens a page on a site, with a script and a frame; gives both when the frame's world runs."""
    context = chromium.new_context(device_scale_factor=0.3)
    context.add_init_script(SPY)

    def open_page(site, script, address):
        (tmp_path / "host.html").write_text(
            f'<script>{script}</script><iframe height="300" src="{address}"></iframe>'
        )
        page = context.new_page()
        page.goto(f"{site}/host.html?{len(context.pages)}")
        page.frames[1].wait_for_selector("#loading", state="hidden")
        return page, page.frames[1]

    yield open_page
    context.close()


def test_only_a_listed_host_reads_variables_and_sends_signals(sites, framed, tmp_path):
    own, listed, other = sites
    text = f"""Page {{ origins "https://school.example {listed.upper()}/" }} Variable n 1 Variable word "hi"
        When Signal Go Or Key E play (Set n to n + 1), play (Report score n of 9)"""
    worldcue.save(world_of(text), tmp_path / "world.html")
    script = "heard = []; onmessage = ({ data }) => heard.push(data)"
    send = f"(all) => all.forEach((one) => frames[0].postMessage(one, '{own}'))"
    go, read = {"worldcue": "signal", "name": "Go"}, {"worldcue": "read"}
    page, _ = framed(listed, script, f"{own}/world.html")
    page.evaluate(send, [None, "text", go])
    page.wait_for_function("heard.length === 2")
    page.evaluate(send, [go | {"name": "Og"}, read])
    page.wait_for_function("heard.length === 4")
    assert page.evaluate("heard") == [
        {"worldcue": "ready"},
        {"worldcue": "result", "score": 2, "total": 9, "passed": None},
        {"worldcue": "error", "message": "no rule waits for this signal", "name": "Og"},
        {"worldcue": "variables", "variables": {"n": 2, "word": "hi"}},
    ]
    page, frame = framed(other, script, f"{own}/world.html")
    page.evaluate(send, [go, read])
    frame.get_by_role("button", name="E", exact=True).press("Enter")
    frame.wait_for_selector("#result")
    assert page.evaluate("heard") == []
    assert [entry["event"] for entry in frame.evaluate("trace") if "event" in entry] == [
        "Startup",
        "Key",
    ]


def test_a_scorm_package_reports_to_a_learning_system(sites, framed, tmp_path):
    (tmp_path / "a.stedel").write_text(REPORTING)
    assert main(["convert", str(tmp_path / "a.stedel"), str(tmp_path / "a.zip")]) == 0
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "course")
    script = f"""{npm_file("scorm-again/dist/scorm12.min.js").read_text()}
        ;var API = new Scorm12API({{ logLevel: 5 }}), errors = [];
        for (const name of ["Initialize", "GetValue", "SetValue", "Commit", "Finish"]) {{
          const call = API[`LMS${{name}}`].bind(API);
          API[`LMS${{name}}`] = (...words) => [call(...words), errors.push(API.LMSGetLastError())][0];
        }}"""
    page, frame = framed(sites[0], script, "course/index.html")
    assert page.evaluate("API.cmi.core.lesson_status") == "incomplete"
    frame.get_by_role("button", name="E", exact=True).press("Enter")
    page.wait_for_function("API.cmi.core.lesson_status === 'passed'")
    frame.goto("about:blank")
    core = page.evaluate("JSON.parse(JSON.stringify(API.cmi)).core")
    assert (core["score"], core["exit"]) == ({"raw": "75", "min": "0", "max": "100"}, "")
    assert page.evaluate("[API.isTerminated(), ...new Set(errors)]") == [True, "0"]
    _, frame = framed(sites[0], "", "course/index.html")
    assert "No learning system was found" in frame.text_content("#warning")
