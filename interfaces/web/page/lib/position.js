// Positions: from the device, or as people type them.

const DEGREES = String.raw`([NSEW])?\s*(-?\d+(?:\.\d+)?)\s*[°º]?\s*(?:(\d+(?:\.\d+)?)\s*['′]\s*(?:(\d+(?:\.\d+)?)\s*["″])?)?\s*([NSEW])?`;
const [BEFORE, AFTER] = [DEGREES.replace(/\(\[NSEW\]\)\?$/, "()"), DEGREES.replace(/^\(\[NSEW\]\)\?/, "()")];
const PAIRS = [AFTER, BEFORE].map((one) => new RegExp(`^(?:geo:)?${one}(?:\\s*[,;]\\s*|\\s+|(?<=[NS]))${one}$`, "i"));

/** `35.92, 0.12`, `35.92°N 0.12°E` or `35°55'N 0°7'E` as a latitude and a longitude; otherwise null. */
export function readPosition(text) {
  const found = PAIRS.map((pair) => pair.exec(text.trim().replaceAll("−", "-"))).find(Boolean);
  if (!found) return null;
  const parts = [found.slice(1, 6), found.slice(6)].map(([before, degrees, minutes = 0, seconds = 0, after]) => {
    const side = (before || after || "").toUpperCase();
    const size = Math.abs(degrees) + minutes / 60 + seconds / 3600;
    return { side, value: Number(((/[SW]/.test(side) || degrees.startsWith("-") ? -1 : 1) * size).toFixed(6)) };
  });
  const [lat, lon] = (/[EW]/.test(parts[0].side) ? parts.reverse() : parts).map(({ value }) => value);
  return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? [lat, lon] : null;
}

/** Rejects with words for a person. */
export function devicePosition() {
  const instead = "Tap the map, or type a street or a place.";
  return new Promise((resolve, reject) => {
    const fail = (why) => reject(new Error(`${why} ${instead}`));
    if (!isSecureContext) return fail("Your browser gives its position only to a secure site, and this is not one.");
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve([coords.latitude, coords.longitude].map((degrees) => Number(degrees.toFixed(5)))),
      ({ code }) => fail(code === 1 ? "This page may not use your position." : "Your position could not be found."),
      { timeout: 15_000, maximumAge: 30_000, enableHighAccuracy: true },
    );
  });
}
