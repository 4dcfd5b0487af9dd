// The society's errors and notes are worded for programmers. Here they are put in words for a person.

import { sentence } from "./format.js";

const BY_STATUS = {
  0: "Waymoot cannot be reached. Check your connection, and try again",
  401: "You have been signed out",
  429: "That was too fast. Wait a moment, and try again",
  500: "Something went wrong on our side. Please try again",
  503: "Waymoot cannot answer just now. Please try again shortly",
};

/** Without a field's name in front, and without any clause that names one. */
const withoutFields = (text) =>
  text
    .replace(/^[a-z_.\d]+: /, "")
    .split("; ")
    .filter((clause) => !/`|\w_\w+ /.test(clause))
    .join("; ");

export function errorText({ status, message }) {
  const [, unwilling] = /turned groups on, so not (.+)/.exec(message) ?? [];
  if (unwilling)
    return `You cannot take ${unwilling} along. A friend must first tick “Friends may take me along” under Mine.`;
  return sentence(
    BY_STATUS[status] ?? (status === undefined ? message : withoutFields(message) || "That cannot be done"),
  );
}

/** For a note: its words, and perhaps a button's label with the change to the question that it makes. */
const NOTES = [
  [/is closed then/, "Everything that fits is closed at that time.", "Show closed places", { closedToo: true }],
  [/has been to every place/, "You have been to every place that fits.", "Show them again", { revisit: true }],
  [/has dismissed every place/, "You have hidden every place that fits. They are listed under Mine."],
  [/objections leave no place/, "Nothing is left after what you ruled out.", "Rule nothing out", { objections: [] }],
  [/has the attribute/, "No place is known to have what you ticked.", "Untick it", { qualities: [] }],
  [/passes the request's filters/, "No place fits all of that.", "Clear the filters", { qualities: [], radius: "" }],
  [/holds no places yet/, "There are no places here yet."],
  [/not personal/, null],
  [/list ends before/, null],
  [/none of these is of the same kind/, "Nothing of the same kind is open nearby."],
  [/no delegate/, null],
  [/weather/, "The weather could not be looked up."],
];

export function noteFor(note) {
  const [, text, action, change] = NOTES.find(([pattern]) => pattern.test(note)) ?? [
    null,
    withoutFields(note) && sentence(withoutFields(note).replace("; latitude and longitude may be swapped", "")),
  ];
  return text ? { text, action, change } : null;
}
