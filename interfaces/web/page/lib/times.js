// The times that one can ask about, by the browser's calendar. Each is local time at the place.

const two = (value) => String(value).padStart(2, "0");
const dateOf = (day) => `${day.getFullYear()}-${two(day.getMonth() + 1)}-${two(day.getDate())}`;
const inDays = (days) => dateOf(new Date(new Date().setDate(new Date().getDate() + days)));

/** By its label, each gives a time, or nothing for now. */
export const TIMES = {
  Now: () => undefined,
  Tonight: () => (new Date().getHours() < 20 ? `${inDays(0)}T20:00` : undefined),
  "Tomorrow morning": () => `${inDays(1)}T09:30`,
  "Tomorrow at lunch": () => `${inDays(1)}T12:30`,
  "Tomorrow evening": () => `${inDays(1)}T19:30`,
  "Saturday afternoon": () => {
    const days = 6 - new Date().getDay();
    return `${inDays(days || (new Date().getHours() < 18 ? 0 : 7))}T15:00`;
  },
};

/** A time without a date is today's, and a date without a time is at noon. */
export function timeOf({ choice, date, time }) {
  return date || time ? `${date || inDays(0)}T${time || "12:00"}` : TIMES[choice]?.();
}

/** This minute by the browser's clock, with its offset from UTC. */
export function now() {
  const [time, ahead] = [new Date(), -new Date().getTimezoneOffset()];
  const offset = `${ahead < 0 ? "-" : "+"}${two(Math.floor(Math.abs(ahead) / 60))}:${two(Math.abs(ahead) % 60)}`;
  return `${dateOf(time)}T${two(time.getHours())}:${two(time.getMinutes())}${offset}`;
}

export function timeLabel({ choice, date, time }) {
  if (!(date || time)) return choice ?? "Now";
  const day = date
    ? new Date(`${date}T12:00`).toLocaleDateString("en-GB", { day: "numeric", month: "short" })
    : "Today";
  return `${day}, ${time || "12:00"}`;
}
