// Numbers, times and distances as text.

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sentence = (text) => capital(text.replaceAll("`", "")).replace(/\.?$/, ".");
export const nameOf = (place) => place.name ?? place.id;
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");
export const day = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium" });
export const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;

export function ago(milliseconds) {
  const units = [
    ["day", 86_400_000],
    ["hour", 3_600_000],
    ["minute", 60_000],
    ["second", 1000],
  ];
  const [unit, size] = units.find(([, size]) => milliseconds >= size) ?? [];
  return unit ? `${count(Math.floor(milliseconds / size), unit)} ago` : "just now";
}

/** A distance as text. It is rounded half up from whole metres, to match the text of a reason. */
export function distance(km) {
  const metres = Math.round(km * 1000);
  if (metres < 995) return `${Math.round(metres / 10) * 10} m`;
  return `${metres < 99_950 ? (Math.round(metres / 100) / 10).toFixed(1) : number(Math.round(metres / 1000))} km`;
}

export function situation({ weekday, daytime, season, weather, mood }) {
  const time = [weekday && capital(weekday), daytime].filter(Boolean).join(" ");
  return [time, season, weather, mood && `feeling ${mood}`].filter(Boolean).join(" · ");
}

/** "open until 18:00". The time is cut from the ISO string, to stay in the place's time zone and not the browser's. */
export function closing(until, now) {
  const soon = new Date(until.slice(0, 19)) - new Date(now.slice(0, 19)) < 86_400_000;
  return `open until ${soon ? "" : `${until.slice(0, 10)} `}${until.slice(11, 16)}`;
}

/** What was made of a request's text. */
export function understood({ name, filters, preferences }) {
  const terms = [name, ...filters, ...preferences]
    .filter(Boolean)
    .map(({ means }) => means)
    .filter((means) => !/^at \d/.test(means)); // the situation gives the time
  return terms.length > 0 && capital(terms.join(", "));
}
