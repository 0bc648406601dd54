"""Deeptown models and the Object panel in a real window."""

from pathlib import Path

MODEL = Path(__file__).parent.parent / "deeptown" / "files" / "swing-v1.model"


def test_a_dropped_model_imports_and_every_panel_and_dialog_draws(run_story):
    results = run_story("model", [MODEL], size=(1400, 1500))
    assert {path.stem for path in results.glob("*.png")} >= {"representations", "mass", "export"}
