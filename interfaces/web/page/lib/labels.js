// Placing names on a map. Each takes the first of its spots that is free, or is left out.

import { h } from "./dom.js";

const [HEIGHT, WIDEST, GAP, STEP, MOST] = [16, 150, 3, 30, 70];
const ruler = document.createElement("canvas").getContext("2d");

export class Labels {
  /** `taken` has the boxes that are covered already, each as left, top, right and bottom. */
  constructor(size, font, taken) {
    Object.assign(this, { size, taken, elements: [] });
    ruler.font = `600 12px ${font}`;
  }

  /** Beside something round of that radius, or wider than that by `wider`. */
  beside(text, kind, [x, y], radius, wider = 0) {
    this.add(text, kind, (width) => {
      const [across, down] = [radius + wider + width / 2 + GAP + 1, radius + HEIGHT / 2 + GAP + 1];
      return [
        { x: x + across, y },
        { x: x - across, y },
        { x, y: y + down },
        { x, y: y - down },
      ];
    });
  }

  at(text, kind, [x, y]) {
    this.add(text, kind, () => [0, -1, 1].map((row) => ({ x, y: y + row * (HEIGHT + GAP) })));
  }

  /** In the middle of an area, if that is wide enough to be named. */
  within(text, kind, [ring]) {
    const [xs, ys] = [0, 1].map((axis) => ring.map((point) => point[axis]));
    const middle = (values) => values.reduce((sum, value) => sum + value) / values.length;
    if (Math.max(...xs) - Math.min(...xs) > 50) this.at(text, kind, [middle(xs), middle(ys)]);
  }

  /** Along one of the longest stretches of a street that are in view. */
  along(text, kind, paths) {
    const spots = paths
      .flatMap((path) => path.slice(1).flatMap((corner, at) => spotsBetween(path[at], corner)))
      .filter(({ x, y }) => x > 0 && y > 0 && x < this.size.x && y < this.size.y)
      .sort((one, other) => other.length - one.length);
    const inView = spots.reduce((sum, { step }) => sum + step, 0);
    this.add(text, kind, (width) =>
      inView < width ? [] : spots.slice(0, 30).filter(({ length }) => length > width / 4),
    );
  }

  add(text, kind, spotsFor) {
    if (this.elements.length >= MOST) return;
    const width = Math.min(Math.ceil(ruler.measureText(text).width) + 4, WIDEST);
    for (const { x, y, angle = 0 } of spotsFor(width)) {
      const [cos, sin] = [Math.abs(Math.cos(angle)), Math.abs(Math.sin(angle))];
      const [across, down] = [(width * cos + HEIGHT * sin) / 2, (width * sin + HEIGHT * cos) / 2];
      if (!this.claim([x - across, y - down, x + across, y + down])) continue;
      const place = { "--x": `${x}px`, "--y": `${y}px`, "--angle": `${angle}rad`, "--width": `${width}px` };
      this.elements.push(h(`span.label.${kind}`, { ...place, dir: "auto" }, text));
      return;
    }
  }

  /** Take a box if it is in view and free. */
  claim(box) {
    const [left, top, right, bottom] = box;
    const meets = ([l, t, r, b]) => left < r + GAP && right > l - GAP && top < b + GAP && bottom > t - GAP;
    const isFree = left >= 0 && top >= 0 && right <= this.size.x && bottom <= this.size.y && !this.taken.some(meets);
    if (isFree) this.taken.push(box);
    return isFree;
  }
}

/** Spots along a straight stretch, from its middle outwards. */
function spotsBetween([x1, y1], [x2, y2]) {
  const [length, angle] = [Math.hypot(x2 - x1, y2 - y1), Math.atan((y2 - y1) / (x2 - x1 || 1e-9))];
  const count = Math.min(Math.ceil(length / STEP), 100);
  return Array.from({ length: count }, (_, index) => (index + 0.5) / count)
    .sort((one, other) => Math.abs(one - 0.5) - Math.abs(other - 0.5))
    .map((part) => ({ x: x1 + part * (x2 - x1), y: y1 + part * (y2 - y1), angle, length, step: length / count }));
}
