"""Navigation and the shared sidebar. Start it with `ucl`, or `streamlit run app.py` in a checkout."""

import streamlit as st
from starlette.middleware import Middleware

from ucl.dashboard import server
from ucl.dashboard.admission import OwnPagesOnly, SetCookie
from ucl.dashboard.page_list import GROUPS, HOME
from ucl.dashboard.widgets import component


def main() -> None:
    # While a new server loads its libraries, the browser can be loading its scripts.
    with st.empty():
        if not server.has_loaded.is_set():
            component.mount("scripts", {"kind": "scripts"})
    from ucl.dashboard.frame import shell

    pages = {
        group: [st.Page(f"pages/{page.address}.py", title=page.title, default=page.address == HOME) for page in members]
        for group, members in GROUPS.items()
    }
    shell.run(st.navigation(pages, position="top"))


# With a function as its entry point, Streamlit does not serve pages/ by itself, so deep links come through `main`.
app = st.App(
    main, routes=server.routes(), middleware=[Middleware(OwnPagesOnly), Middleware(SetCookie)], lifespan=server.lifespan
)
