// Helpers that build elements. Nothing is parsed as HTML, so users' text cannot inject markup.

const DOUBLE_TAP_MS = 500;

/**
 * Build an element: `h("p.note", {title: "x"}, "text")`.
 * A key that starts with `on` adds an event listener, and one that starts with `--` sets a CSS variable.
 */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace the children. Lists are flattened, and what is false, empty or absent is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Number.POSITIVE_INFINITY).filter((child) => child || child === 0));
  return element;
}

export function button(selector, onclick, ...children) {
  return h(`button${selector}`, { type: "button", onclick }, ...children);
}

export function field(label, control) {
  return h("label.field", {}, h("span", {}, label), control);
}

export function tick(label, checked, onChange) {
  return h(
    "label.chip",
    {},
    h("input", { type: "checkbox", checked, onchange: ({ target }) => onChange(target.checked) }),
    label,
  );
}

/** A button that stays pressed. It shows its new state at once, and goes back if `onChange` fails. A double tap is one. */
export function toggle(selector, label, pressed, onChange, onError) {
  let tappedAt = Number.NEGATIVE_INFINITY;
  const flip = async ({ timeStamp, detail }) => {
    if (element.ariaBusy || (detail > 0 && timeStamp - tappedAt < DOUBLE_TAP_MS)) return;
    const is = element.ariaPressed !== "true";
    [tappedAt, element.ariaPressed, element.ariaBusy] = [timeStamp, String(is), "true"];
    await onChange(is).catch((error) => {
      element.ariaPressed = String(!is);
      onError(error);
    });
    element.ariaBusy = null;
  };
  const element = h(`button${selector}`, { type: "button", "aria-pressed": String(pressed), onclick: flip }, label);
  return element;
}

export function panel(title, ...children) {
  return h("section.panel", {}, h("h2", {}, title), ...children);
}

export function debounced(action, milliseconds = 200) {
  let timer;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...values);
  };
}

let toastTimer;

export function toast(...children) {
  const element = fill(document.querySelector(".toast"), ...children);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), 12_000);
}
