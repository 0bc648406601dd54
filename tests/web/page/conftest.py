from pathlib import Path

import pytest
from visiting import HEIGHT, WIDTH, Visit

from worldcue.io.formats import write_world
from worldcue.io.options import Options
from worldcue.world.diagnostics import Report


@pytest.fixture
def visit(chromium, tmp_path):
    """Publishes a world and opens the page, or opens a page that is there."""
    context = chromium.new_context(
        viewport={"width": WIDTH, "height": HEIGHT},
        has_touch=True,
        offline=True,
        device_scale_factor=0.5,
    )
    visits = []

    def open_page(world, kind=Visit):
        path = world if isinstance(world, Path) else tmp_path / "world.html"
        if path is not world:
            write_world(world, path, Report(), Options())
        visits.append(kind(context, path))
        if path is not world:
            visits[-1].wait_for("Startup")
        return visits[-1]

    yield open_page
    context.close()
    assert [fault for one in visits for fault in one.faults] == []
