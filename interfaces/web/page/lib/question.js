// The question that Ask builds, and the requests that it leads to. It survives a reload, and Back restores an earlier one.

import { call } from "./api.js";
import { now, timeOf } from "./times.js";

const KEY = "waymoot-question";
export const QUALITIES = {
  "Wheelchair access": { wheelchair: ["yes", "designated"] },
  "Vegan food": { "diet:vegan": ["yes", "only"] },
  "Vegetarian food": { "diet:vegetarian": ["yes", "only"] },
  "Outdoor seating": { outdoor_seating: ["yes", "only", "terrace", "garden", "sidewalk"] },
  "Wi-Fi": { internet_access: ["wlan", "wifi", "yes"] },
};
export const NO_FILTERS = { radius: "", closedToo: false, revisit: false, weather: "", mood: "", qualities: [] };

export const qualitiesOf = ({ attributes }) =>
  Object.keys(QUALITIES).filter((name) =>
    Object.entries(QUALITIES[name]).every(([key, values]) => values.includes(attributes[key])),
  );

/** `place` says where `at` is, unless that is the device's position, and `like` is a place. Each objection has a `place`, its `name`, and `because`. */
const blank = (me) => ({
  ...NO_FILTERS,
  user: me.user ?? me.example ?? "",
  text: "",
  when: {},
  company: [],
  objections: [],
});

export function savedQuestion(me) {
  const saved = [history.state, JSON.parse(sessionStorage.getItem(KEY))].find((each) => each?.account === me.name);
  return { ...blank(me), ...saved?.question, ...(me.user && { user: me.user }) };
}

/** With `isStep`, Back leads to the question before. */
export function saveQuestion(me, question, isStep) {
  const saved = { account: me.name, question };
  sessionStorage.setItem(KEY, JSON.stringify(saved));
  history[isStep ? "pushState" : "replaceState"](saved, "");
}

export const forgetQuestion = () => sessionStorage.removeItem(KEY);

/** Without its objections. With a position the society knows what time it is there, and otherwise it is told. */
export function requestOf(question) {
  const { user, text, at, revisit, weather, mood, qualities, like, company } = question;
  const fields = {
    ...{ user, text, at, revisit, weather, mood },
    when: timeOf(question.when) ?? (!at && now()),
    radius_km: at && Number(question.radius),
    where: qualities.length && Object.assign({}, ...qualities.map((name) => QUALITIES[name])),
    like: like && [like.id],
    with: company.length && company,
  };
  const stated = Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
  return question.closedToo ? { ...stated, open_now: false } : stated;
}

export const recommend = (body) => call("POST", "recommendations", { body });

/** Answers questions. One that only adds objections to the last is another round of its conversation. */
export class Dialogue {
  async answer(question) {
    const request = requestOf(question);
    const objections = question.objections.map(({ place, because }) => ({ place, because }));
    const said = JSON.stringify([{ ...request, when: question.when }, ...objections]).slice(0, -1);
    const last = objections.length && said.startsWith(this.last?.said) ? this.last.answer : null;
    const round = ({ conversation }) => recommend({ follows: conversation, objections });
    const afresh = async () => (objections.length ? round(await recommend(request)) : recommend(request));
    const answer = await (last ? round(last).catch(ifExpired(afresh)) : afresh());
    this.last = { said, answer };
    return answer;
  }

  async more(question, { conversation }, offset) {
    const page = (follows) => recommend({ follows, offset });
    return page(conversation).catch(ifExpired(async () => page((await this.answer(question)).conversation)));
  }
}

const ifExpired = (instead) => (error) => (error.status === 404 ? instead() : Promise.reject(error));

export const linkTo = (conversation) => `#/negotiation/${encodeURIComponent(conversation)}`;
