import pytest


@pytest.fixture
def env(env, tmp_path_factory):
    """uv downloads each dependency once for all of these tests."""
    return env | {"UV_CACHE_DIR": str(tmp_path_factory.getbasetemp() / "uv-cache"), "UV_PYTHON_DOWNLOADS": "never"}
