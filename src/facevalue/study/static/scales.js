// The two rating scales. Each starts with no value, and reports `onchange(value)`.

import { clamp, el } from "../shared/dom.js";

const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };

/** A line with no thumb until it is touched, so that no starting place can anchor the rating. */
export function slider(scale, [lowest, highest], onchange) {
  const number = el("output", { hidden: !scale.show_number, "aria-hidden": "true" });
  const thumb = el("span", { class: "thumb" }, number);
  const track = el("div", { class: "track" }, thumb);
  const control = el("div", { class: "slider", role: "slider", tabindex: 0 }, track);
  control.ariaLabel = `${scale.question} From ${scale.low} to ${scale.high}`;
  control.ariaValueMin = lowest;
  control.ariaValueMax = highest;
  let value = null;

  function set(wanted) {
    value = wanted === null ? null : clamp(Math.round(wanted), lowest, highest);
    thumb.hidden = value === null;
    thumb.style.left = `${(100 * (value - lowest)) / (highest - lowest)}%`;
    number.textContent = value;
    control.ariaValueNow = value;
    control.ariaValueText = value ?? "no rating yet";
    onchange(value);
  }

  function follow(event) {
    const { left, width } = track.getBoundingClientRect();
    set(lowest + ((event.clientX - left) / width) * (highest - lowest));
  }

  control.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    control.setPointerCapture(event.pointerId);
    follow(event);
  });
  control.addEventListener("pointermove", (event) => {
    if (control.hasPointerCapture(event.pointerId) && value !== null) follow(event);
  });

  function press({ key, shiftKey }) {
    if (key === "Home" || key === "End") set(key === "Home" ? lowest : highest);
    else if (key in STEPS) set((value ?? (lowest + highest) / 2) + STEPS[key] * (shiftKey ? 10 : 1));
    else return false;
    return true;
  }

  return {
    element: withEnds(control, scale),
    control,
    press,
    clear: () => set(null),
    hint: "Click or tap the line, or use the arrow keys.",
  };
}

export function likert(scale, [lowest, highest], onchange) {
  const points = Array.from({ length: highest - lowest + 1 }, (_, index) => lowest + index);
  const buttons = points.map((point) =>
    el("button", { role: "radio", tabindex: -1, onclick: () => set(point) }, String(point)),
  );
  const control = el("div", { class: "likert", role: "radiogroup", tabindex: 0 }, buttons);
  control.ariaLabel = `${scale.question} From ${scale.low} to ${scale.high}`;
  let value = null;

  function set(wanted) {
    value = wanted;
    buttons.forEach((button, index) => (button.ariaChecked = points[index] === value));
    buttons[points.indexOf(value)]?.focus();
    onchange(value);
  }

  function press({ key }) {
    const middle = (lowest + highest) / 2;
    if (points.includes(Number(key))) set(Number(key));
    else if (key in STEPS) set(value ? clamp(value + STEPS[key], lowest, highest) : middle);
    else return false;
    return true;
  }

  return {
    element: withEnds(control, scale),
    control,
    press,
    clear: () => set(null),
    hint: `Choose a number, or press ${lowest} to ${highest}.`,
  };
}

function withEnds(control, { low, high }) {
  const ends = el("div", { class: "ends" }, el("span", {}, low), el("span", {}, high));
  return el("div", { class: "scale" }, control, ends);
}
