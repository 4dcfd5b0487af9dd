// Streets, water and parks, from GET /api/basemap, as paths for a canvas.

/** In the order of drawing. A line has a width in pixels at zoom 15, and a street is drawn over its own edge. */
const LAYERS = {
  park: {},
  sea: {},
  water: {},
  river: { width: 2 },
  rail: { width: 1.2, dash: [6, 4] },
  path: { width: 1 },
  street: { width: 2.6, edged: true },
  road: { width: 4.2, edged: true },
  highway: { width: 5, edged: true },
};
export const INKS = [...Object.keys(LAYERS), "edge"];

export class Basemap {
  /** `turns` is how many times round the globe the view lies. */
  constructor({ size, shapes } = { size: 1, shapes: [] }, turns = 0) {
    this.size = size;
    // Canvas paths have little precision, so corners are kept relative to one of them.
    const [x, y] = shapes[0]?.paths[0] ?? [0, 0];
    this.origin = [x + turns * size, y];
    this.shapes = shapes.map((shape) => ({ ...shape, paths: shape.paths.map((steps) => corners(steps, -x, -y)) }));
    this.paths = Object.fromEntries(Object.keys(LAYERS).map((layer) => [layer, new Path2D()]));
    for (const { layer, paths } of this.shapes.filter(({ layer }) => layer in LAYERS))
      for (const [first, ...rest] of paths) {
        this.paths[layer].moveTo(...first);
        for (const corner of rest) this.paths[layer].lineTo(...corner);
      }
  }

  /** How corners become points of the map's element: times `scale`, plus `x` and `y`. */
  placement(map) {
    const scale = (256 * 2 ** map.getZoom()) / this.size;
    const { min } = map.getPixelBounds();
    return { scale, x: this.origin[0] * scale - min.x, y: this.origin[1] * scale - min.y };
  }

  draw(context, map, inks) {
    const { scale, x, y } = this.placement(map);
    const growth = Math.max(0.28, 1.5 ** (map.getZoom() - 15));
    const stroke = (path, ink, width, dash = []) => {
      Object.assign(context, { strokeStyle: ink, lineWidth: width / scale, lineCap: "round", lineJoin: "round" });
      context.setLineDash(dash.map((length) => length / scale));
      context.stroke(path);
    };
    context.save();
    context.transform(scale, 0, 0, scale, x, y);
    const [flat, edged] = [false, true].map((is) => Object.entries(LAYERS).filter(([, { edged }]) => !!edged === is));
    for (const [layer, { width, dash }] of flat) {
      context.fillStyle = inks[layer];
      if (width) stroke(this.paths[layer], inks[layer], width * Math.min(Math.max(growth, 0.7), 1.6), dash);
      else context.fill(this.paths[layer]);
    }
    for (const [layer, { width }] of edged) stroke(this.paths[layer], inks.edge, width * growth + 1.2);
    for (const [layer, { width }] of edged) stroke(this.paths[layer], inks[layer], width * growth);
    context.restore();
  }

  /** The names, each with its paths as points of the map's element. */
  names(map) {
    const { scale, x, y } = this.placement(map);
    const placed = (path) => path.map((corner) => [corner[0] * scale + x, corner[1] * scale + y]);
    return this.shapes.filter(({ name }) => name).map((shape) => ({ ...shape, paths: shape.paths.map(placed) }));
  }
}

function corners(steps, startX, startY) {
  const found = [];
  for (let [at, x, y] = [0, startX, startY]; at < steps.length; at += 2) {
    [x, y] = [x + steps[at], y + steps[at + 1]];
    found.push([x, y]);
  }
  return found;
}
