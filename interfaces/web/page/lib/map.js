// A map that needs no network: streets and places on a canvas, pins for an answer, and names that never overlap.

import * as L from "../leaflet/leaflet-src.esm.js";
import { get } from "./api.js";
import { Basemap, INKS } from "./basemap.js";
import { mapCredit, tileCredit } from "./credits.js";
import { debounced, fill, h } from "./dom.js";
import { nameOf } from "./format.js";
import { pathOf } from "./icons.js";
import { iconOf } from "./kinds.js";
import { Labels } from "./labels.js";
import { PIN_HEIGHT, PIN_WIDTH, Pins } from "./pins.js";

const COLOURS = "3b82f6 f59e0b 10b981 ef4444 a855f7 06b6d4 ec4899 84a80c b4774a 6366f1 f97316 64748b".split(" ");
const [MARGIN, RETRY_MS, ICON_ZOOM, ICON_RADIUS, SMALL] = [0.2, 3000, 15, 8, 300];
const BY_IMPORTANCE = ["town", "highway", "road", "water", "park", "river", "street", "path"];

export const clusterColour = (cluster) => (cluster ? `#${COLOURS[(cluster - 1) % COLOURS.length]}` : "#8a94a3");

export class PlaceMap {
  /** `element` must be in the page already. The map is removed when `signal` aborts. */
  constructor(element, { tiles }, signal, { byCluster = false } = {}) {
    Object.assign(this, { element, tiles, signal, byCluster, places: [], basemap: new Basemap(), loads: 0 });
    // Without animation, as one that is under way when the view closes would throw.
    this.map = L.map(element, { zoomAnimation: false, fadeAnimation: false, minZoom: 1, maxZoom: 19, zoomSnap: 0.5 });
    this.map.setView([20, 0], 1).attributionControl.setPrefix(false);
    if (tiles) L.tileLayer(tiles.url, { attribution: tileCredit(tiles).innerHTML, maxZoom: 19 }).addTo(this.map);
    L.control.scale({ imperial: false }).addTo(this.map);
    [this.canvas, this.names] = [h("canvas.drawing"), h("div.labels", { "aria-hidden": "true" })];
    this.map.getPane("overlayPane").append(this.canvas, this.names);
    this.pins = new Pins(this.map, (place) => this.nearestCopy(place));

    const [resized, themed] = [new ResizeObserver(() => this.resize()), new MutationObserver(() => this.draw())];
    resized.observe(element);
    themed.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw(), { signal });
    signal.addEventListener("abort", () => {
      for (const observer of [resized, themed]) observer.disconnect();
      this.map.remove();
    });
    const load = debounced(() => this.load(), 120);
    this.map.on("zoomstart", () => fill(this.names));
    this.map.on("move", () => this.paint([], []));
    this.map.on("moveend", () => this.draw()).on("moveend", load);
    this.begin();
  }

  /** Show all the places, unless an answer has set the view meanwhile. */
  async begin() {
    const [found, credits] = await Promise.all([get("map"), get("credits")]).catch(() => []);
    if (this.signal.aborted) return;
    if (!found) return void setTimeout(() => this.signal.aborted || this.begin(), RETRY_MS);
    if (credits.length && !this.tiles) this.map.attributionControl.addAttribution(mapCredit(credits).innerHTML);
    if (!this.fitted) this.fitTo(found.places);
  }

  /** Fetch what is in view, or just beyond. */
  async load() {
    if (this.signal.aborted) return;
    const [view, load] = [this.map.getBounds().pad(MARGIN), ++this.loads];
    const turns = Math.round(view.getCenter().lng / 360);
    const [west, east] = [Math.max(view.getWest() - 360 * turns, -360), Math.min(view.getEast() - 360 * turns, 360)];
    const box = { south: view.getSouth(), north: view.getNorth(), west, east };
    const shapes = this.tiles ? undefined : get("basemap", { ...box, zoom: Math.round(this.map.getZoom()) });
    const [found, drawn] = await Promise.all([get("map", box), shapes]).catch(() => []);
    if (load !== this.loads || this.signal.aborted) return;
    if (!found) return void setTimeout(() => load === this.loads && this.load(), RETRY_MS);
    [this.places, this.basemap] = [found.places, new Basemap(drawn, turns)];
    this.draw();
  }

  resize() {
    this.map.invalidateSize();
    this.draw();
  }

  /** Make one cluster stand out, or none. */
  highlight(cluster) {
    this.cluster = cluster;
    this.draw();
  }

  /** Draw numbered pins for an answer's places, and a dot for the asker's position, and fit the view to them. */
  show(places, at, onPick) {
    const here = at && { lat: at[0], lon: at[1] };
    this.fitTo([...places.filter((place) => place.lat !== null), ...(here ? [here] : [])]);
    this.pins.show(places, here, onPick);
    this.draw();
  }

  draw() {
    if (this.signal.aborted) return;
    this.inks = Object.fromEntries([...INKS, "dot", "halo", "pin"].map((name) => [name, this.ink(name)]));
    const own = this.element.getBoundingClientRect();
    const controls = [...this.element.querySelectorAll(".leaflet-control")].map((control) => {
      const { x, y, width, height } = control.getBoundingClientRect();
      return { spot: L.point(x - own.x + width / 2, y - own.y + height / 2), width, height };
    });
    const pins = this.pins.spread(controls);
    const box = ({ spot: { x, y }, width, height }) => [x - width / 2, y - height / 2, x + width / 2, y + height / 2];
    const labels = new Labels(this.map.getSize(), getComputedStyle(this.element).fontFamily, pins.map(box));
    // A small map names only the first few places before the streets, or it would have no room for those.
    const [offered, first] = [pins.filter(({ place }) => place), this.map.getSize().y < SMALL ? 2 : pins.length];
    const name = ({ place, spot }) =>
      labels.beside(nameOf(place), "offered", [spot.x, spot.y], PIN_HEIGHT / 2, (PIN_WIDTH - PIN_HEIGHT) / 2);
    offered.slice(0, first).forEach(name);
    this.nameShapes(labels);
    offered.slice(first).forEach(name);
    const marked = this.byCluster || this.map.getZoom() < ICON_ZOOM ? [] : this.markPlaces(labels, pins);
    L.DomUtil.setPosition(fill(this.names, labels.elements), this.map.containerPointToLayerPoint([0, 0]));
    this.paint(marked, pins);
  }

  nameShapes(labels) {
    const named = this.basemap.names(this.map);
    for (const layer of this.byCluster ? ["town"] : BY_IMPORTANCE)
      for (const { name, paths } of named.filter((shape) => shape.layer === layer)) {
        if (layer === "town") labels.at(name, layer, paths[0][0]);
        else if (layer === "water" || layer === "park") labels.within(name, layer, paths);
        else labels.along(name, layer, paths);
      }
  }

  /** The other places that have room for an icon. The first few also get their names. */
  markPlaces(labels, pins) {
    const others = this.places.filter(({ id }) => !pins.some(({ place }) => place?.id === id));
    const marked = others.filter((place) => {
      const [{ x, y }, reach] = [this.pointOf(place), ICON_RADIUS + 3];
      return labels.claim([x - reach, y - reach, x + reach, y + reach]);
    });
    for (const place of marked.slice(0, this.map.getZoom() >= ICON_ZOOM + 2 || marked.length < 25 ? 40 : 0)) {
      const { x, y } = this.pointOf(place);
      labels.beside(nameOf(place), "other", [x, y], ICON_RADIUS + 3);
    }
    return marked;
  }

  paint(marked, pins) {
    if (!this.inks) return;
    const [size, context] = [this.map.getSize(), this.canvas.getContext("2d")];
    Object.assign(this.canvas, { width: size.x * devicePixelRatio, height: size.y * devicePixelRatio });
    Object.assign(this.canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    L.DomUtil.setPosition(this.canvas, this.map.containerPointToLayerPoint([0, 0]));
    context.scale(devicePixelRatio, devicePixelRatio);
    this.basemap.draw(context, this.map, this.inks);
    const disc = (place, radius, ink, alpha) => {
      const { x, y } = this.pointOf(place);
      Object.assign(context, { fillStyle: ink, globalAlpha: alpha }).beginPath();
      context.arc(x, y, radius, 0, 7);
      context.fill();
    };
    const hasStreets = this.basemap.shapes.some(({ layer }) => layer === "street");
    for (const place of marked.length || (hasStreets && !this.byCluster) ? [] : this.places) {
      const isFaint = this.cluster && place.cluster !== this.cluster;
      if (this.byCluster) disc(place, isFaint ? 3 : 5, clusterColour(place.cluster), isFaint ? 0.25 : 0.95);
      else disc(place, 2, this.inks.dot, 0.6);
    }
    for (const place of marked) {
      const { x, y } = this.pointOf(place);
      disc(place, ICON_RADIUS, this.inks.halo, 0.9);
      context.save();
      context.transform(0.5, 0, 0, 0.5, x - 6, y - 6);
      Object.assign(context, { strokeStyle: this.inks.dot, lineWidth: 2.2, lineJoin: "round", lineCap: "round" });
      context.stroke(new Path2D(pathOf(iconOf(place))));
      context.restore();
    }
    // A pin that stands aside is tied to its place.
    for (const { place, own, spot } of pins.filter(({ own, spot }) => own && !own.equals(spot))) {
      disc(place, 3, this.inks.pin, 1);
      Object.assign(context, { strokeStyle: this.inks.pin, lineWidth: 1.5 });
      context.stroke(new Path2D(`M${own.x} ${own.y}L${spot.x} ${spot.y}`));
    }
  }

  /** A colour of the theme, as a canvas takes it. */
  ink(name) {
    this.canvas.style.color = `var(--map-${name})`;
    return getComputedStyle(this.canvas).color;
  }

  pointOf(place) {
    return this.map.latLngToContainerPoint(this.nearestCopy(place));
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
    this.map.fitBounds(bounds, { paddingTopLeft: [44, 24], paddingBottomRight: [44, 40], maxZoom: 17, animate: false });
  }

  middle() {
    const { lat, lng } = this.map.getCenter().wrap();
    return { lat, lon: lng };
  }

  /** Call `choose` with the position of a tap, or with the middle of the map on Enter. A double tap only zooms. */
  onPosition(choose) {
    const chosen = (point) => choose([point.lat, point.wrap().lng].map((degrees) => Number(degrees.toFixed(5))));
    let timer;
    this.map.on("click dblclick", ({ type, latlng }) => {
      clearTimeout(timer);
      if (type === "click") timer = setTimeout(() => this.signal.aborted || chosen(latlng), 300);
    });
    this.map.on("keypress", ({ originalEvent: key }) => {
      if (key.key === "Enter" && key.target === this.element) chosen(this.map.getCenter());
    });
  }
}
