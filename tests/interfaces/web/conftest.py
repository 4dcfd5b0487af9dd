import pytest

PLACES = """
    id,name,lat,lon,categories,private_to
    a,Café Été,10,10,cafe,
    b,Bar B,10.01,10,bar,
    c,Park C,-16,179.9,park,
    home,Bo's flat,10,10.01,,bo
"""


@pytest.fixture
async def operator(stage):
    """An HTTP client of a small society."""
    stage.load(places=PLACES, ratings="user,place,rating\nbo,a,5\nbo,b,4\ncy,a,5", checkins="user,place\nbo,home")
    await stage.founders("ContextAg", "FrAg")
    return await stage.web(web_origins="https://app.example")


@pytest.fixture
async def ana(stage, operator):
    """Another, with a person's token."""
    return await stage.http(stage.enrol("phone", "person", "ana").token)
