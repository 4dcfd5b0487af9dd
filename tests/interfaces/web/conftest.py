import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, opened
from tests.support.waiting import HTTP_OPTIONS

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
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def http(demo):
    web = demo.json("status")["web"]
    headers = {"Authorization": f"Bearer {web['token']}"}
    with httpx.Client(base_url=web["url"], headers=headers, **HTTP_OPTIONS) as client:
        yield client


@pytest.fixture
def link(http):
    """A link that signs the operator in. It is made by the API, since `waymoot link` takes a second."""
    return f"{str(http.base_url).rstrip('/')}/#code={http.headers['authorization'].split()[1]}"


@pytest.fixture
def page(browser, link):
    with opened(browser, link) as page:
        expect(page.locator(".card")).to_have_count(10)
        yield page
