"""A new person's way from the link to somewhere to eat, and an operator's from an empty society to a town."""

import re
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from threading import Thread

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import (
    DESKTOP,
    PHONE,
    check_look,
    check_map,
    check_words,
    go,
    launched,
    link_of,
    opened,
    operators_client,
    persons_link,
    stand_at,
    tap,
)
from tests.support.data import public_data
from tests.support.osm import LAT, LON, small_town, write_pbf
from tests.support.processes import Society
from tests.support.waiting import until


def standing_at(lat, lon):
    return {"geolocation": {"latitude": lat, "longitude": lon}, "permissions": ["geolocation"]}


def settled(page):
    expect(page.locator(".results[aria-busy]")).to_have_count(0)
    return page.locator(".card")


def metres(card):
    return int(re.search(r"(\d+) m\b", card.locator(".title").inner_text())[1])


def find_lunch_and_rate_it(page):
    """Gives the name of the place that got two stars."""
    expect(page.get_by_role("heading", name="Places for you")).to_be_visible()
    tap(page, "When")
    tap(page, "Tomorrow at lunch")
    tap(page, "Near me")
    expect(page.locator(".card .title .muted").first).to_contain_text(re.compile(r"\d m\b"))
    sushi = settled(page).filter(has_text=re.compile("sushi", re.I))
    before = sushi.count()
    tap(page, "Sushi")
    expect(sushi.nth(before)).to_be_attached()

    page.get_by_role("searchbox", name="Search").fill("somewhere to eat")
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_contain_text(re.compile("eat|meal|food", re.I))
    expect(page.locator(".label.street, .label.road, .label.highway").first).to_be_attached()
    farthest = max(settled(page).all(), key=metres)
    limit, name = metres(farthest), farthest.locator("h3").inner_text()
    assert limit < 600
    tap(farthest, "Too far")
    expect(page.get_by_role("button", name=f"Closer than {name}")).to_be_visible()
    assert 0 < max(map(metres, settled(page).all())) <= limit
    expect(page.locator(".card .closed")).to_have_count(0)
    for check in (check_look, check_words, check_map):
        check(page)

    card = page.locator(".card").first
    until(lambda: tap(card, "2 stars") or card.get_by_role("button", name="Undo").count())
    expect(card.get_by_role("button", name="2 stars")).to_have_attribute("aria-pressed", "true")
    return card.locator("h3").inner_text()


def correct_the_rating(page, name, http, user):
    page.reload()
    go(page, "Mine")
    stars = page.get_by_role("toolbar", name=f"Rate {name}")
    expect(stars.get_by_role("button", name="2 stars")).to_have_attribute("aria-pressed", "true")
    tap(stars, "5 stars")
    expect(stars.get_by_role("button", name="5 stars")).to_have_attribute("aria-pressed", "true")
    assert [row["rating"] for row in http.get("/api/ratings", params={"user": user}).json()["items"]] == [5]
    check_words(page)


@pytest.mark.parametrize(("town", "program"), [("Helsinki", "chromium"), ("invented", "firefox")])
def test_a_new_person_finds_lunch_rates_it_and_corrects_that_after_a_restart(tmp_path, town, program):
    if town == "Helsinki":
        file, at, sizes = public_data("towns") / "helsinki.osm.pbf", (60.1699, 24.9445), {"mia": PHONE, "leo": DESKTOP}
    else:
        file, at = write_pbf(tmp_path / "town.osm.pbf", small_town()), (LAT, LON)
        sizes = {"mia": {"viewport": PHONE["viewport"]}}
    society = Society(tmp_path / "home")
    with launched(program) as browser, ExitStack() as stack:
        society.run("import", file)
        pages, rated = {}, {}
        with society.up():
            http = stack.enter_context(operators_client(society))
            for user, size in sizes.items():
                link = persons_link(society, http, user)
                pages[user] = stack.enter_context(opened(browser, link, **size, **standing_at(*at)))
                rated[user] = find_lunch_and_rate_it(pages[user])
        society.env["WAYMOOT_WEB_PORT"] = str(http.base_url.port)
        with society.up():
            for user, page in pages.items():
                correct_the_rating(page, rated[user], http, user)
            stack.close()


class Tile(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        Image.new("RGB", (256, 256), "beige").save(png := BytesIO(), "PNG")
        self.send_response(200)
        self.send_header("Content-Type", "image/png")
        self.end_headers()
        self.wfile.write(png.getvalue())

    def log_message(self, *_):
        pass


@contextmanager
def tile_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Tile) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_an_empty_society_gets_its_town_in_view_and_under_online_has_tiles_and_weather(tmp_path, meteo):
    with launched() as browser, tile_server() as tiles:
        urls = {"WAYMOOT_WEATHER_URL": meteo.url, "WAYMOOT_TILE_URL": f"{tiles.url}/{{z}}/{{x}}/{{y}}.png"}
        with (
            Society(tmp_path / "home", **urls).up("--online") as society,
            operators_client(society) as http,
            opened(browser, link_of(http), may_load=[tiles.url]) as page,
        ):
            for view in ("Ask", "Society"):
                go(page, view)
                expect(page.locator("main")).to_contain_text("waymoot import --town")
            society.run("import", write_pbf(tmp_path / "town.osm.pbf", small_town()))
            expect(page.locator("main")).not_to_contain_text("no town yet")
            with society.background("tune"):
                expect(page.locator(".facts")).to_contain_text("A tuning is under way")
                expect(page.locator(".summaries")).to_contain_text("Cluster 1")
            expect(page.locator(".facts")).to_contain_text(re.compile(r"Tuned .*, in \d+ s"))
            expect(page.locator(".weights")).not_to_contain_text(re.compile("TrAg|FrAg"))

            def sizes():
                return sum(map(int, re.findall(r"(\d+) places?\n", page.locator(".summaries").inner_text())))

            before = until(sizes)
            http.delete("/api/places/node/1").raise_for_status()
            until(lambda: sizes() == before - 1)
            lines = page.locator(".summaries .muted").all_inner_texts()
            assert [line for line in lines if line not in " ".join(society.run("clusters").stdout.split())] == []

            go(page, "Ask")
            credit = page.get_by_role("link", name="Weather data by Open-Meteo.com")
            until(lambda: stand_at(page, f"{LAT}, {LON}")[1]["situation"]["weather"] == "rainy")
            expect(credit).to_have_attribute("href", "https://open-meteo.com/")
            expect(page.locator(".leaflet-tile-loaded").first).to_be_visible()
            assert any(re.fullmatch(r"/1\d/\d+/\d+\.png", path) for path in tiles.paths)
            check_look(page)
            tap(page, "Filters")
            page.get_by_label("Weather").select_option("sunny")
            expect(credit).to_have_count(0)
