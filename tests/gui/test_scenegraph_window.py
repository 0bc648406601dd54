def test_a_set_is_imported_shown_and_exported_in_a_window(run_story):
    assert 'refFile="statue.abc"' in (run_story("scenegraph") / "out.xml").read_text()
