// A user's stored rows.

import { call, get } from "./api.js";
import { enqueue } from "./ratings.js";

const MOST = 200;

/** Every row of a list, the latest first. */
export async function allRows(table, query) {
  const rows = [];
  for (let page = { next: undefined }; page.next !== null; rows.push(...page.items))
    page = await get(table, { ...query, after: page.next, limit: MOST });
  return rows;
}

/** The rows, each with its place as `about`. One that is no longer listed has only its id. */
export async function withPlaces(rows) {
  const id = [...new Set(rows.map(({ place }) => place))];
  const { items } = id.length ? await get("places", { id, limit: MOST }) : { items: [] };
  return rows.map((row) => ({ ...row, about: items.find((place) => place.id === row.place) ?? { id: row.place } }));
}

/** The answer, each of whose places has as `own` the user's `ratings`, `checkins` and `feedback` there, the latest first. */
export async function withOwnRows(answer, user) {
  const rowsIn = async (table) => {
    const { items, next } = user ? await get(table, { user, limit: MOST }) : { items: [] };
    const at = async ({ id }) =>
      next ? (await get(table, { user, place: id })).items : items.filter(({ place }) => place === id);
    return Promise.all(answer.places.map(at));
  };
  const [ratings, checkins, feedback] = await Promise.all(["ratings", "checkins", "feedback"].map(rowsIn));
  const own = (index) => ({ ratings: ratings[index], checkins: checkins[index], feedback: feedback[index] });
  return { ...answer, places: answer.places.map((place, index) => ({ ...place, own: own(index) })) };
}

/** Writes are made in the order of the taps. The key makes one count once, though its reply was lost and it is sent again. */
export const write = (table, body) => enqueue(() => call("POST", table, { body: { ...body, key: newKey() } }));
export const erase = (table, query) => enqueue(() => call("DELETE", table, { query: { ...query, key: newKey() } }));

const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export async function friendsOf(user) {
  const rows = await allRows("friends", { user });
  return rows.map((row) => ({ ...row, name: row.user === user ? row.friend : row.user }));
}
