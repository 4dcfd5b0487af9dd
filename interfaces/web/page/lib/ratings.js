// Changing ratings, and undoing it. The row that each change replaced is kept in sessionStorage, so it survives a reload.

import { call, get } from "./api.js";

const KEY = "waymoot-changes";
let queue = Promise.resolve();

/** Run `work` after all earlier writes, so that the last tap is the last write. */
export function enqueue(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

/** Resolves when the writes under way have ended. */
export const written = () => queue;

const changes = () => JSON.parse(sessionStorage.getItem(KEY)) ?? [];
const isOf = (user, place) => (change) => change.user === user && change.place.id === place.id;

/** A change is `{user, place, stars, earlier}`: `stars` is null for a removal, and `earlier` is the row it replaced. */
export const latestChange = (user) => changes().findLast((change) => change.user === user);
export const changeOf = (user, place) => changes().findLast(isOf(user, place));
export const forgetChanges = () => sessionStorage.removeItem(KEY);

const save = (all) => sessionStorage.setItem(KEY, JSON.stringify(all));
const stored = async (user, place) => (await get("ratings", { user, place: place.id })).items[0] ?? null;
const remove = (user, place) => call("DELETE", "ratings", { query: { user, place: place.id } });

/** Take the latest change to this rating off the list. */
function pop(user, place) {
  const all = changes();
  const last = all.findLastIndex(isOf(user, place));
  save(all.filter((_, index) => index !== last));
  return all[last];
}

/** Run a write, with its change listed as unconfirmed meanwhile: if the reply is lost, it may still have been made. */
async function attempt(change, write) {
  save([...changes(), { ...change, unconfirmed: true }]);
  await write();
  pop(change.user, change.place);
}

/**
 * Give `stars`, or remove the rating if they are null. Only the stars are sent: the request's context may be made up.
 * A `correction` replaces the change before it, so that one Undo takes back both.
 */
export function rate(user, place, stars, correction) {
  return enqueue(async () => {
    const replaced = (correction || changeOf(user, place)?.unconfirmed) && pop(user, place);
    const earlier = replaced ? replaced.earlier : await stored(user, place);
    const change = { user, place: { id: place.id, name: place.name }, stars, earlier };
    const body = { user, place: place.id, rating: stars };
    await attempt(change, () => (stars === null ? remove(user, place) : call("POST", "ratings", { body })));
    save([...changes(), change]);
    return stars;
  });
}

/** Put back the row that the latest change replaced, with its time and context. Returns the rating afterwards. */
export function undo(user, place) {
  return enqueue(async () => {
    const row = await stored(user, place);
    const [current, change] = [row?.rating ?? null, pop(user, place)];
    if (!change || row?.seq === change.earlier?.seq) return current;
    if (current !== change.stars && !change.unconfirmed) {
      throw new Error("this rating has since been changed elsewhere, so it stays as it is");
    }
    await attempt(change, async () => {
      await remove(user, place); // an older rating does not replace a later one
      if (change.earlier) await call("POST", "ratings", { body: change.earlier });
    });
    return change.earlier?.rating ?? null;
  });
}
