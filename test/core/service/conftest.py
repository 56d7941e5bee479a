import shutil

import pytest

from support.service_site import Site


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("first_run"))
    assert site.run().outcome == "accepted"
    return site.store.path


@pytest.fixture
def site(first_run, tmp_path):
    """A cell whose 1.2 kg tool has had one supervised run."""
    return Site(shutil.copytree(first_run, tmp_path / "store"))
