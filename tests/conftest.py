import pytest
from harness import Project


@pytest.fixture
def project(tmp_path):
    """An empty project. However its commands end, they have to leave no temporary file."""
    made = Project(tmp_path)
    yield made
    assert not list(made.temporary.glob("culens-*"))


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """One project for all tests of a file, so that they can share a compile."""
    return Project(tmp_path_factory.mktemp("shared"))
