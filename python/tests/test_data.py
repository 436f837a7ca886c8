import functools
import http.server
import threading

import pytest

import suchas


def test_fetch_data_names_what_a_server_lacks(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=str(tmp_path))
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with pytest.raises(ValueError, match="Give lists, classes or muc4"):
            suchas.fetch_data("muc5", out=tmp_path / "data", source_url=url)
        with pytest.warns(suchas.SuchasWarning, match="404"), pytest.raises(RuntimeError, match="Not laid out: muc4"):
            suchas.fetch_data("muc4", out=tmp_path / "data", source_url=url)
        server.shutdown()
