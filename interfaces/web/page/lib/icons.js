// Line drawings on a grid of 24, for kinds of place and for controls.

const PATHS = {
  food: "M6 3v7a2.5 2.5 0 0 0 5 0V3M8.5 3v18M18 21V3c-3 2-3.5 6-3.5 10H18",
  cafe: "M4 9h12v6a4 4 0 0 1-4 4H8a4 4 0 0 1-4-4zM16 10h2a3 3 0 0 1 0 6h-2M8 3v3M12 3v3",
  drink: "M5 4h14l-7 9zM12 13v7M8 20h8",
  museum: "M3 9l9-5 9 5zM6 12v5M12 12v5M18 12v5M3 20h18",
  sight: "M12 3l2.7 6 6.3.600-4.8 4.3 1.4 6.3L12 17l-5.6 3.2 1.4-6.3L3 9.6 9.3 9z",
  worship: "M5 21v-9l7-8 7 8v9zM10 21v-4a2 2 0 0 1 4 0v4",
  nature: "M12 3l6 8h-3l4 6H5l4-6H6zM12 17v4",
  water: "M3 9q3-4 6 0t6 0 6 0M3 16q3-4 6 0t6 0 6 0",
  show: "M3 7h18v3a2 2 0 0 0 0 4v3H3v-3a2 2 0 0 0 0-4zM14 7v10",
  sport: "M12 3a9 9 0 1 0 .01 0M5 6.5q7 5.5 0 11M19 6.5q-7 5.5 0 11",
  shop: "M5 8h14l1 12H4zM9 11V7a3 3 0 0 1 6 0v4",
  place: "M12 21c-4-4.5-7-8-7-11a7 7 0 0 1 14 0c0 3-3 6.5-7 11zM12 8a2 2 0 1 0 .01 0",
  locate: "M12 6a6 6 0 1 0 .01 0M12 2v4M12 18v4M2 12h4M18 12h4",
  clock: "M12 3a9 9 0 1 0 .01 0M12 7v5l3 2",
  filters: "M4 7h16M7 12h10M10 17h4",
  friends: "M9 5a3.2 3.2 0 1 0 .01 0M3 20a6 6 0 0 1 12 0M16 5.5a3 3 0 0 1 0 6M18 15a6 6 0 0 1 3 5",
};

export const pathOf = (name) => PATHS[name];

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [make("svg"), make("path")];
  for (const [key, value] of Object.entries({ viewBox: "0 0 24 24", class: "icon", "aria-hidden": "true" }))
    svg.setAttribute(key, value);
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
