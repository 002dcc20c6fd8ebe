import pytest

import grouplink


@pytest.fixture(scope="session", params=["civil", "church"])
def population(request):
    """The style, generated registers, and their reconstitution."""
    registers = grouplink.generate_population(3000, seed=7, style=request.param)
    return request.param, registers, grouplink.reconstitute(**registers)
