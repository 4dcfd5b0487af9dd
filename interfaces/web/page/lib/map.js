// A map that is useful without tiles: the places in view, in their clusters' colours, and a scale.

import * as L from "../leaflet/leaflet-src.esm.js";
import { get } from "./api.js";
import { tileCredit } from "./credits.js";
import { debounced, fill, h } from "./dom.js";
import { count, nameOf, number } from "./format.js";

const COLOURS = "3b82f6 f59e0b 10b981 ef4444 a855f7 06b6d4 ec4899 84a80c b4774a 6366f1 f97316 64748b".split(" ");
const MAX_LABELLED = 25;
const PIN_OFFSETS = [0, 1, -1].flatMap((down) => [0, 1, -1].map((across) => [21 * across, 21 * down]));

export const clusterColour = (cluster) => (cluster ? `#${COLOURS[(cluster - 1) % COLOURS.length]}` : "#8a94a3");

export class PlaceMap {
  /** `element` must be in the page already. The map is removed when `signal` aborts. */
  constructor(element, tiles, signal) {
    // Without animation, as one that is under way when the view closes would throw.
    this.map = L.map(element, { preferCanvas: true, zoomAnimation: false, minZoom: 1, maxZoom: 19, zoomSnap: 0.5 });
    this.map.attributionControl.setPrefix("Leaflet");
    this.map.setView([20, 0], 1);
    if (tiles) L.tileLayer(tiles.url, { attribution: tileCredit(tiles).innerHTML, maxZoom: 19 }).addTo(this.map);
    L.control.scale({ imperial: false }).addTo(this.map);
    this.caption = h("div.caption");
    Object.assign(L.control({ position: "topright" }), { onAdd: () => this.caption }).addTo(this.map);
    this.dots = L.layerGroup().addTo(this.map);
    this.pins = L.layerGroup().addTo(this.map);
    this.places = [];
    this.numbered = [];
    this.loadId = 0;
    this.signal = signal;
    const watcher = new ResizeObserver(() => this.map.invalidateSize());
    watcher.observe(element);
    signal.addEventListener("abort", () => {
      watcher.disconnect();
      this.map.remove();
    });
    this.map.on(
      "moveend",
      debounced(() => this.load(this.box())),
    );
    this.load({});
  }

  /** The bounds of the view, as GET /api/map takes them. */
  box() {
    if (this.signal.aborted) return null;
    const view = this.map.getBounds();
    const turns = 360 * Math.round(view.getCenter().lng / 360);
    const [west, east] = [Math.max(view.getWest() - turns, -360), Math.min(view.getEast() - turns, 360)];
    return { south: view.getSouth(), north: view.getNorth(), west, east };
  }

  /** Fetch and draw the places in a box. The first load has no bounds, and fits the view to them unless it is set. */
  async load(box) {
    if (!box) return;
    const loadId = ++this.loadId;
    const found = await get("map", box).catch(() => null);
    if (loadId !== this.loadId || this.signal.aborted) return;
    this.places = found?.places ?? [];
    if (!found) setTimeout(() => loadId === this.loadId && !this.signal.aborted && this.load(box), 3000);
    if (!this.fitted) this.fitTo(this.places);
    fill(this.caption, found ? caption(found, "south" in box) : "The places could not be loaded");
    this.draw();
  }

  /** Make one cluster stand out, or none. */
  highlight(cluster) {
    this.cluster = cluster;
    this.draw();
  }

  draw() {
    this.separatePins();
    this.dots.clearLayers();
    for (const place of this.places) {
      const faint = this.cluster ? place.cluster !== this.cluster : this.pins.getLayers().length > 0;
      const look = { radius: faint ? 4 : 6, stroke: false, fillColor: clusterColour(place.cluster) };
      const permanent = this.places.length <= MAX_LABELLED && !(faint && this.cluster);
      L.circleMarker(this.nearestCopy(place), { ...look, fillOpacity: faint ? (this.cluster ? 0.2 : 0.6) : 0.9 })
        .bindTooltip(h("span", {}, nameOf(place)), {
          permanent,
          direction: "bottom",
          className: permanent ? "name" : "",
        })
        .addTo(this.dots);
    }
  }

  /** The copy of a position, east or west round the globe, that is nearest to the view or to `lng`. */
  nearestCopy({ lat, lon }, lng = this.map.getCenter().lng) {
    return L.latLng(lat, lon + 360 * Math.round((lng - lon) / 360));
  }

  fitTo(places) {
    if (!places.length) return;
    this.fitted = true;
    const plain = L.latLngBounds(places.map((place) => this.nearestCopy(place, 0)));
    const turned = L.latLngBounds(places.map((place) => this.nearestCopy(place, 180)));
    const width = (bounds) => bounds.getEast() - bounds.getWest();
    const bounds = width(turned) < width(plain) / 2 ? turned : plain;
    this.map.fitBounds(bounds, { padding: [44, 44], maxZoom: 16, animate: false });
  }

  /** Draw numbered pins for an answer's places, and one for the user's position. Returns each place's pin. */
  show(places, at, onPick) {
    const here = at && { lat: at[0], lon: at[1] };
    const all = [...places.filter((place) => place.lat !== null), ...(here ? [here] : [])];
    const view = this.map.getBounds();
    if (!this.pins.getLayers().length || all.some((place) => !view.contains(this.nearestCopy(place)))) this.fitTo(all);
    this.pins.clearLayers();
    const pin = (place, html, options) => {
      const icon = L.divIcon({ html, className: "", iconSize: [28, 28] });
      return L.marker(this.nearestCopy(place), { icon, keyboard: false, ...options }).addTo(this.pins);
    };
    if (here) pin(here, h("div.here"), { interactive: false, zIndexOffset: -20_000 });
    const pins = places.map((place, index) => {
      if (place.lat === null) return null;
      return pin(place, h("div.pin", {}, index + 1), {
        riseOnHover: true,
        riseOffset: 20_000,
        zIndexOffset: -100 * index,
      })
        .bindTooltip(h("span", {}, nameOf(place)), { direction: "top", offset: [0, -14] })
        .on("click", () => onPick(index));
    });
    this.numbered = pins.filter(Boolean);
    this.draw();
    return pins;
  }

  /** Move pins that would cover each other, so that they stand side by side. */
  separatePins() {
    const taken = [];
    for (const pin of this.numbered) {
      const own = this.map.latLngToLayerPoint(pin.getLatLng());
      const spots = PIN_OFFSETS.map((offset) => own.add(offset));
      const spot = spots.find((point) => taken.every((other) => other.distanceTo(point) >= 20)) ?? own;
      taken.push(spot);
      pin.getElement().firstChild.style.translate = `${spot.x - own.x}px ${spot.y - own.y}px`;
    }
  }

  /** Call `choose` with the position of a click, or with the middle of the map on Enter. */
  onPosition(choose) {
    const chosen = (point) => choose([point.lat, point.wrap().lng].map((degrees) => Number(degrees.toFixed(4))));
    this.map.on("click", (event) => chosen(event.latlng));
    this.map.on("keypress", ({ originalEvent: key }) => {
      if (key.key === "Enter" && key.target === this.map.getContainer()) chosen(this.map.getCenter());
    });
  }
}

function caption({ places, total }, inView) {
  if (!total) return inView ? "No places here" : "No place has a position";
  const shown = places.length < total ? `${number(places.length)} of ${count(total, "place")}` : count(total, "place");
  return places.some((place) => place.cluster) ? `${shown}, coloured by cluster` : shown;
}
