from pathlib import Path

import pytest
from visiting import HEIGHT, WIDTH, Visit, world_of

import worldcue


@pytest.fixture
def visit(chromium, tmp_path):
    """Publishes a world, or STEDEL text, as world.html and opens that; or opens a page that is there.

    `before` is JavaScript to run first, and `device` has options of Playwright's `new_context`.
    """
    contexts, visits = [], []

    def open_page(world, kind=Visit, before="", **device):
        # There is no graphics card here, so few pixels are drawn.
        desktop = {"viewport": {"width": WIDTH, "height": HEIGHT}, "device_scale_factor": 0.3}
        contexts.append(chromium.new_context(offline=True, **desktop | device))
        contexts[-1].add_init_script(before or ";")
        path = world if isinstance(world, Path) else tmp_path / "world.html"
        if path is not world:
            worldcue.save(world_of(world) if isinstance(world, str) else world, path)
        visits.append(kind(contexts[-1], path))
        if path is not world:
            visits[-1].wait_for("Startup")
        return visits[-1]

    yield open_page
    for context in contexts:
        context.close()
    assert [fault for one in visits for fault in one.faults] == []
