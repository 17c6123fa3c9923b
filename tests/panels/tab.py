"""A visitor without a server: her choices, and the values that panels make of them."""

import html
import re
from pathlib import Path
from urllib.parse import parse_qsl

from ucl._runtime.jobs import Job, JobBoard
from ucl.dashboard.state.contents import Upload
from ucl.dashboard.state.navigation import opening
from ucl.dashboard.state.storage.database import digest_of
from ucl.embedding.layout_store import Layouts
from ucl.panels import values
from ucl.panels.choices import Choices
from ucl.panels.markup import render
from ucl.panels.panel import Host, View
from ucl.trials.user_code import NO_USER_CODE

QUICK = "v=2&dataset=zoo&folds=2"
SMALL_FASHION = "v=2&folds=2&train_size=150"


def never(job):
    """A way to launch a job that leaves it running, with no results."""


def parts(value, kind):
    """All values of this kind within a value."""
    if isinstance(value, kind):
        return [value]
    if isinstance(value, values.Details):
        return parts(value.content, kind)
    inner = value if isinstance(value, list | tuple) else getattr(value, "cells", getattr(value, "items", ()))
    return [] if isinstance(value, values.Bullets) else [found for each in inner for found in parts(each, kind)]


def words_in(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())


def uploaded(name, content, **options):
    upload = Upload(name, digest_of(content), options, lambda _: content)
    return {"dataset": "upload", "r": 1, "train_size": 0, "upload": upload}


class Tab:
    def __init__(self, link=QUICK, page="overview", user_code=NO_USER_CODE, launch=Job.run, **changes):
        self.choices = Choices()
        self.change(**opening(self.choices, page, dict(parse_qsl(link)))).change(**changes)
        self.host = Host(Layouts(Path("no layouts"), JobBoard(never)), JobBoard(launch), user_code)

    def change(self, **changes):
        self.choices = self.choices.with_changes(**changes)
        return self

    @property
    def settings(self):
        return self.choices.settings

    @property
    def view(self):
        return View(self.choices, self.host)

    def value(self, panel, *arguments):
        return panel(self.view, *arguments)

    def rendered(self, panel, *arguments):
        return render(self.value(panel, *arguments), panel.name)

    def text(self, panel, *arguments):
        return words_in(self.rendered(panel, *arguments).html)

    def stat(self, panel, *arguments):
        return re.search("<strong>(.*?)</strong>", self.rendered(panel, *arguments).html)[1]

    def charts(self, panel, *arguments):
        return {chart.name or panel.name: chart for chart in parts(self.value(panel, *arguments), values.Chart)}

    def traces(self, panel, name=""):
        return self.charts(panel)[name or panel.name].figure["data"]

    def pick(self, panel, pick, name=""):
        return self.change(**self.charts(panel)[name or panel.name].on_pick(pick))

    def press(self, panel, label, *arguments):
        (handle,) = (each for key, each in self.rendered(panel, *arguments).handlers.items() if key.startswith(label))
        return self.change(**handle({}) or {})

    def download(self, panel, name, *arguments):
        return self.rendered(panel, *arguments).files[name]()
