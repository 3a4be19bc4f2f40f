import pytest
from hypothesis import settings

from support import matrix

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module", params=matrix.NAMES)
def kernel(request):
    return matrix.find(request.param)
