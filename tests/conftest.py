import pytest
from hypothesis import settings

from tscbench.targets import kernels

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module", params=["6.1", "6.12"])
def kernel(request):
    return kernels.find(request.param)
