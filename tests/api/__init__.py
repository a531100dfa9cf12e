import pytest

# So that a failed assertion in a helper shows its values.
pytest.register_assert_rewrite(f"{__name__}.values", f"{__name__}.workloads")
