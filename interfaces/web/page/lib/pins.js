// The numbered pins of an answer, and the dot for the asker's position.

import * as L from "../leaflet/leaflet-src.esm.js";
import { h } from "./dom.js";
import { nameOf } from "./format.js";
import { icon } from "./icons.js";
import { iconOf } from "./kinds.js";

export const [PIN_WIDTH, PIN_HEIGHT] = [44, 26];
const STEPS = [0, 1, -1, 2, -2, 3, -3];
/** Where a pin may stand aside, the nearest first. */
const OFFSETS = STEPS.flatMap((down) =>
  STEPS.map((across) => L.point(across * (PIN_WIDTH / 2 + 1), down * (PIN_HEIGHT + 2))),
).sort((one, other) => Math.hypot(one.x, one.y) - Math.hypot(other.x, other.y));

export const pin = (place, number) => h("span.pin", { "aria-hidden": "true" }, icon(iconOf(place)), number);

export class Pins {
  /** `locate` gives a place's position on the map. */
  constructor(map, locate) {
    Object.assign(this, { map, locate, layer: L.layerGroup().addTo(map), numbered: [] });
  }

  show(places, here, onPick) {
    this.layer.clearLayers();
    const marker = (place, html, iconSize, options) => {
      const drawing = L.divIcon({ html, className: "", iconSize });
      return L.marker(this.locate(place), { icon: drawing, keyboard: false, ...options }).addTo(this.layer);
    };
    this.here = here && marker(here, h("div.here"), [16, 16], { interactive: false, zIndexOffset: -20_000 });
    const numbered = places.map((place, index) => ({ place, index })).filter(({ place }) => place.lat !== null);
    this.numbered = numbered.map(({ place, index }) => {
      const drawn = pin(place, index + 1);
      drawn.title = nameOf(place);
      drawn.onclick = (event) => {
        event.stopPropagation();
        onPick(index);
      };
      return { place, index, drawn, marker: marker(place, drawn, [PIN_WIDTH, PIN_HEIGHT], { interactive: false }) };
    });
  }

  point(index) {
    for (const each of this.numbered) each.drawn.classList.toggle("pointed", each.index === index);
  }

  /** Move pins aside that would cover each other or a control. Returns all that then takes room, with where it stands. */
  spread(controls) {
    const pointOf = (marker) => this.map.latLngToContainerPoint(marker.getLatLng());
    const taken = this.here ? [...controls, { spot: pointOf(this.here), width: 14, height: 14 }] : [...controls];
    const isFree = ({ x, y }) =>
      taken.every(
        ({ spot, width, height }) =>
          2 * Math.abs(spot.x - x) >= width + PIN_WIDTH || 2 * Math.abs(spot.y - y) >= height + PIN_HEIGHT,
      );
    const edge = L.point(PIN_WIDTH, PIN_HEIGHT).divideBy(2);
    const inView = L.bounds(edge, this.map.getSize().subtract(edge));
    for (const { place, drawn, marker } of this.numbered) {
      const own = pointOf(marker);
      const spots = OFFSETS.map((offset) => own.add(offset)).filter(isFree);
      const spot = spots.find((each) => inView.contains(each) || !inView.contains(own)) ?? own;
      taken.push({ place, own, spot, width: PIN_WIDTH, height: PIN_HEIGHT });
      drawn.style.translate = `${spot.x - own.x}px ${spot.y - own.y}px`;
    }
    return taken;
  }
}
