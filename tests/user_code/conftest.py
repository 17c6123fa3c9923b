import sys

import pytest

from tests.user_code import sample


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, holding the researcher's files. Her modules are forgotten afterwards."""
    monkeypatch.chdir(sample.write_to(tmp_path))
    monkeypatch.setattr(sys, "path", sys.path[:])
    yield tmp_path
    for name in sample.FILES:
        sys.modules.pop(name.removesuffix(".py"), None)
