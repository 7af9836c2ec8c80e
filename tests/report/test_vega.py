import vl_convert

from pipeline.report.html.vega import vega_script


def test_the_script_is_bundled_once_and_again_if_its_copy_is_damaged(tmp_path, monkeypatch):
    bundled = []
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda: bundled.append(1) or "draw('−')\r\n")
    assert (vega_script(), vega_script(), len(bundled)) == ("draw('−')\r\n", "draw('−')\r\n", 1)

    (kept,) = tmp_path.rglob("*.js")
    kept.write_text("dr")
    assert (vega_script(), vega_script(), len(bundled)) == ("draw('−')\r\n", "draw('−')\r\n", 2)
