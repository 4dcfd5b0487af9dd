// The question that Ask builds, and the requests that it leads to. It survives a reload, and Back restores an earlier one.

import { call } from "./api.js";
import { now, timeOf } from "./times.js";

const [KEY, MOST_STEPS] = ["waymoot-question", 50];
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

function kept(me) {
  const saved = JSON.parse(sessionStorage.getItem(KEY));
  return saved?.account === me.name ? saved : { account: me.name, steps: [] };
}

export function savedQuestion(me) {
  const { question, steps } = kept(me);
  const step = steps.find(({ id }) => id === history.state?.step)?.fields;
  const whole = { ...blank(me), ...question, ...step, ...(me.user && { user: me.user }) };
  return { ...whole, objections: whole.objections.filter(({ because }) => whole.at || because !== "far") };
}

/** Back takes back a change to its words, `like` or objections. The history holds only a number, as it outlasts a session. */
export function saveQuestion(me, question) {
  const [{ steps }, fields] = [
    kept(me),
    { text: question.text, like: question.like ?? null, objections: question.objections },
  ];
  const last = steps.find(({ id }) => id === history.state?.step);
  const isNew = last && JSON.stringify(last.fields) !== JSON.stringify(fields);
  const step = { id: last && !isNew ? last.id : Math.random(), fields };
  const all = [...steps.filter(({ id }) => id !== step.id), step].slice(-MOST_STEPS);
  sessionStorage.setItem(KEY, JSON.stringify({ account: me.name, question, steps: all }));
  history[isNew ? "pushState" : "replaceState"]({ step: step.id }, "");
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
