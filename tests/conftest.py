import pytest
from hypothesis import HealthCheck, Phase, settings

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
