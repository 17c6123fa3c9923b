"""Pinned runs: settings kept with their data, to compare and to return to."""

from dataclasses import asdict, dataclass

import pandas as pd
import streamlit as st

from ucl._parameters import PARAMETERS
from ucl.dashboard.state.session import Upload, adopt, forget_selection, session
from ucl.dashboard.views import sources, studies
from ucl.dashboard.widgets import text
from ucl.datasets.record import Dataset
from ucl.experiments.setup.settings import UPLOAD, Settings
from ucl.experiments.studies.designs import Run
from ucl.experiments.trials.metrics import METRICS
from ucl.export.reports import mean_and_deviation

_MOST_PINS = 20


@dataclass(frozen=True)
class Pin:
    settings: Settings
    source: Dataset
    title: str
    upload: Upload | None


def _pins() -> list[Pin]:
    return session().memory.setdefault("pins", [])


def pin_current() -> None:
    own = session()
    name = own.settings.dataset
    pin = Pin(own.settings, own.memory["source"], sources.title_of(name), own.upload if name == UPLOAD else None)
    if len(_pins()) >= _MOST_PINS:
        st.toast(f"{_MOST_PINS} runs are pinned already. Remove one on the Results page.")
        return
    if not any((old.settings, old.upload) == (pin.settings, pin.upload) for old in _pins()):
        _pins().append(pin)
    st.toast("Pinned. Compare pinned runs under Start › Results.")


def _return_to(pin: Pin) -> None:
    if pin.upload is not None and pin.upload is not session().upload:
        session().upload = pin.upload
        forget_selection()
    adopt(pin.settings)


def _differences(settings: Settings) -> str:
    changed = {
        name: value
        for name, value in asdict(settings).items()
        if name != "dataset" and value != getattr(Settings, name)
    }
    return (
        ", ".join(
            f"{PARAMETERS[name].symbol if name in PARAMETERS else name} = {value}" for name, value in changed.items()
        )
        or "defaults"
    )


def show_pins() -> None:
    pins = list(_pins())
    if not pins:
        text.caption("Nothing is pinned. Press “Pin run” in the sidebar, move a slider, and pin again to compare.")
        return
    plans = [([Run("pin", str(index), pin.settings)], pin.source) for index, pin in enumerate(pins)]
    cells, _ = studies.stream("pins", plans)
    rows = []
    for index, pin in enumerate(pins):
        own = cells[cells["variant"] == str(index)]
        scores = {
            METRICS[name].title: mean_and_deviation(own[name].mean(), own[name].std())
            for name in ("accuracy", "covering", "disambiguation")
        }
        rows.append(
            {
                "Pin": index + 1,
                "Dataset": pin.title,
                "Settings": _differences(pin.settings),
                **scores,
                "Folds": len(own),
            }
        )
    text.table(pd.DataFrame(rows), "pinned-runs")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = st.selectbox(
            "Pin", range(len(pins)), format_func=lambda own: f"{own + 1}: {_differences(pins[own].settings)}", width=340
        )
        st.button("Return to it", on_click=_return_to, args=(pins[index],))
        st.button("Remove it", on_click=_pins().__delitem__, args=(index,))
