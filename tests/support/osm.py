"""Invented towns in OpenStreetMap's formats, and local servers that follow Nominatim and Overpass."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import osmium

from waymoot.store.importing import Towns, import_tables
from waymoot.tables.hints import Hints
from waymoot.towns.formats import read_town

LAT, LON = 41.15, -8.61


def node(number, name=None, north=0, east=0, **tags):
    """`north` and `east` are in about a hundred metres. In a key, `__` stands for a colon."""
    tags = {key.replace("__", ":"): value for key, value in ({"name": name} | tags).items() if value}
    return {"type": "node", "id": number, "lat": LAT + north / 1000, "lon": LON + east / 1000, "tags": tags}


def building(number, name=None, north=0, east=0, **tags):
    """A way and its four corners, whose ids lie far apart, as real ones do."""
    steps = enumerate([(-0.3, -0.3), (-0.3, 0.3), (0.3, 0.3), (0.3, -0.3)], 1)
    corners = [node(at * 2**31 + number, None, north + up, east + right) for at, (up, right) in steps]
    ids = [corner["id"] for corner in corners]
    return [{"type": "way", "id": number, "nodes": [*ids, ids[0]], "tags": node(0, name, **tags)["tags"]}, *corners]


def way(number, name, *corners, **tags):
    """A way and its corners, each as north and east. One that ends where it began is closed."""
    nodes = {corner: node(10**6 + 100 * number + at, None, *corner) for at, corner in enumerate(corners)}
    ids = [nodes[corner]["id"] for corner in corners]
    return [{"type": "way", "id": number, "nodes": ids, "tags": node(0, name, **tags)["tags"]}, *nodes.values()]


def write_pbf(file, elements):
    with osmium.SimpleWriter(str(file), overwrite=True) as writer:
        for each in sorted(elements, key=lambda each: ("nwr".index(each["type"][0]), each["id"])):
            own = {"id": each["id"], "tags": each["tags"]}
            if each["type"] == "node":
                writer.add_node(osmium.osm.mutable.Node(location=(each["lon"], each["lat"]), **own))
            elif each["type"] == "way":
                writer.add_way(osmium.osm.mutable.Way(nodes=each["nodes"], **own))
            else:
                members = [(member["type"][0], member["ref"], member["role"]) for member in each["members"]]
                writer.add_relation(osmium.osm.mutable.Relation(members=members, **own))
    return file


def overpass_json(elements, **more):
    return json.dumps({"version": 0.6, "osm3s": {}, "elements": elements} | more)


def import_town(store, file, whole=False, everything=False, replace=False):
    return import_tables(store, {}, replace, towns=Towns([read_town(file, Hints(), everything)], whole))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(urlsplit(self.path).query)

    def do_POST(self):
        self._reply(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def _reply(self, form):
        """Both services turn away a library's stock User-Agent."""
        path = urlsplit(self.path).path
        self.server.calls.append((path, dict(parse_qsl(form))))
        is_stock = self.headers.get("User-Agent", "python").startswith("python")
        status, body = (403, "<p>Access blocked</p>") if is_stock else self.server.replies[path].pop(0)
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def osm_services():
    """Put a list of statuses and bodies in `replies`, for each path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.replies, server.url = [], {}, f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def small_town():
    """Forty places to eat and to see, on a grid of streets, with a park, and the sea to the south."""
    kinds = [{"amenity": "restaurant", "cuisine": cuisine} for cuisine in ("pizza", "indian", "burger", "thai")]
    kinds += [{"amenity": "cafe"}, {"tourism": "museum"}, {"amenity": "pub"}]
    kinds += [{"amenity": "restaurant", "cuisine": "sushi"}]
    trees = ["Oak", "Elm", "Ash", "Fir", "Yew"]
    elements = [
        node(n, f"{tree} {[*tags.values()][-1].title()}", n % 7 - 3, n // 7 - 2.5, opening_hours="09:00-22:00", **tags)
        for n, (tree, tags) in enumerate(product(trees, kinds), 1)
    ]
    for number, tree in enumerate(trees, 1):
        at = 2 * number - 6.5
        elements += way(number, f"{tree} Street", (at, -9), (at, 9), highway="residential")
        elements += way(10 + number, f"{tree} Avenue", (-5, at), (9, at), highway="secondary")
    elements += way(21, "Town Green", (4, 4), (4, 8), (8, 8), (8, 4), (4, 4), leisure="park")
    return elements + way(22, None, (-6, -12), (-7, 0), (-6, 12), natural="coastline")
