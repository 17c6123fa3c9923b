"""Navigation and the shared sidebar. Start it with `ucl`, or `streamlit run app.py` in a checkout."""

import streamlit as st
from starlette.middleware import Middleware

from ucl.dashboard import server
from ucl.dashboard.cookie import SetCookie

# A page's script is pages/<address>.py.
PAGES = {
    "Learn": {"overview": "Overview", "lessons": "Lessons"},
    "Pipeline": {
        "propagation": "Propagation",
        "partitions": "Partitions",
        "prototypes": "Prototypes",
        "accuracy": "Accuracy",
    },
    "Experiments": {
        "sensitivity": "Sensitivity",
        "ablation": "Ablation",
        "compare": "Compare",
        "lift": "LIFT",
    },
    "Your data": {"data": "Data", "results": "Results"},
}


def main() -> None:
    from ucl.dashboard.frame import shell

    pages = {
        group: [
            st.Page(f"pages/{address}.py", title=title, default=address == "overview")
            for address, title in titles.items()
        ]
        for group, titles in PAGES.items()
    }
    shell.run(st.navigation(pages, position="top"))


# With a function as its entry point, Streamlit does not serve pages/ by itself, so deep links come through `main`.
app = st.App(main, routes=server.routes(), middleware=[Middleware(SetCookie)], lifespan=server.lifespan)
