// Plays a conversation, one message at a time.

import { button, fill, h } from "../lib/dom.js";

const STEP_MS = 900;

/** `rows` are the messages' elements, and `tell(index)` says what one does. `onActive` hears whether it is mid-way. */
export function player(rows, tell, onActive) {
  let [shown, timer] = [rows.length, null];
  const caption = h("p.caption", { role: "status" });
  const slider = h("input", {
    type: "range",
    min: 1,
    max: rows.length,
    value: shown,
    "aria-label": "Step",
    oninput: () => jump(Number(slider.value)),
  });
  const play = button(".primary", () => (timer ? pause() : start()), "Play");
  const [back, next] = [
    button("", () => jump(shown - 1), "Back"),
    button("", () => jump(shown === rows.length ? 1 : shown + 1), "Next"),
  ];
  fill(caption, "Play it, or step through it with Next.");
  const element = h("div.player", {}, h("div.row", {}, play, back, next, slider), caption);
  return element;

  function show(step) {
    shown = slider.value = Math.max(1, Math.min(step, rows.length));
    rows.forEach((row, index) => {
      row.classList.toggle("later", index >= shown);
      row.classList.toggle("current", index === shown - 1);
    });
    fill(caption, h("b", {}, `${shown} of ${rows.length}. `), tell(shown - 1));
    rows[shown - 1].scrollIntoView({ block: "nearest" });
    onActive(shown < rows.length);
  }

  function start() {
    show(shown === rows.length ? 1 : shown + 1);
    fill(play, "Pause");
    timer = setInterval(() => (shown < rows.length && element.isConnected ? show(shown + 1) : pause()), STEP_MS);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    fill(play, "Play");
  }

  function jump(step) {
    pause();
    show(step);
  }
}
