"""Starting the dashboard's server in this process."""

import gc

from ucl.paths import APP_ROOT


def serve(host: str, port: int | None, opens_browser: bool, *streamlit_options: str) -> None:
    """Serve until the process is stopped. Without a port, Streamlit takes the first free one from 8501."""
    gc.disable()  # until the server has loaded its libraries
    from streamlit.web import cli

    options = [f"--server.address={host}", *streamlit_options]
    if port:
        options.append(f"--server.port={port}")
    if not opens_browser:
        options.append("--server.headless=true")
    cli.main(["run", str(APP_ROOT / "app.py"), *options], prog_name="streamlit")
