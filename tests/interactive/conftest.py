import pytest
from babylon import Babylon


@pytest.fixture(scope="session")
def babylon():
    with Babylon() as process:
        yield process
