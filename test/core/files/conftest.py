import pytest

from ft_payload_estimator.cli.main import main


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
