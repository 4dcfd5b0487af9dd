import pytest
from playwright.sync_api import expect

from tests.support.browser import launched, link_of, opened, operators_client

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
    await stage.start_agents("ContextAg", "FrAg")
    return await stage.web(web_origins="https://app.example")


@pytest.fixture
async def ana(stage, operator):
    """An HTTP client of the same society, with a person's token."""
    return await stage.http(stage.enrol("phone", "person", "ana").token)


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture(scope="module")
def http(demo):
    with operators_client(demo) as client:
        yield client


@pytest.fixture
def link(http):
    return link_of(http)


@pytest.fixture
def page(browser, link):
    with opened(browser, link) as page:
        expect(page.locator(".card")).to_have_count(10)
        yield page
