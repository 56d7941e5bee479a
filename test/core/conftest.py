import shutil

import pytest

from ft_payload_estimator.cli.main import main
from support.service_site import Site


@pytest.fixture
def file(tmp_path):
    """Writes text, or bytes, to a file and returns its path."""

    def write(content, name="samples.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def ft_payload(tmp_path, monkeypatch, capsys):
    """Runs the command in the test's folder, and returns its status and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*args):
        status = main([str(arg) for arg in args])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("first_run"))
    assert site.run().outcome == "accepted"
    return site.store.path


@pytest.fixture
def site(first_run, tmp_path):
    """A cell whose 1.2 kg tool has had one supervised run."""
    return Site(shutil.copytree(first_run, tmp_path / "store"))
