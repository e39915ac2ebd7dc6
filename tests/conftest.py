import os

import pytest
from hypothesis import HealthCheck, Phase, settings

# The tests run side by side, where the oracles' idle threads would spin.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
pytest.register_assert_rewrite("support")
import support  # noqa: E402

settings.register_profile(
    "quick",
    max_examples=2,
    phases=[Phase.generate],
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(params=[support.python, support.macro], ids=["python", "macro"])
def run(request):
    """Runs a step on a dict of columns, and gives its rows."""
    return request.param
