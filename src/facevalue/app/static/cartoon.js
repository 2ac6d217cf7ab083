// The cartoon and its three sliders.

import { el, fill } from "../shared/dom.js";
import { call, latestOnly, showPicture } from "./api.js";
import { settings } from "./faces.js";
import { signed } from "./trait-row.js";

const REACH = 3; // SD

const drawing = document.querySelector("#drawing");
const shift = {};

export const showCartoon = latestOnly(async () => {
  await showPicture(drawing, await (await call("cartoon", { shift })).blob());
  document.querySelector("#cartoon-save").href = drawing.src;
});

const sliders = settings.factors.map((name) => {
  const input = el("input", { type: "range", min: -REACH, max: REACH, step: 0.1, value: 0 });
  const value = el("b");
  const marks = ["spread", "travel", "own"].map((mark) => el("i", { class: mark }));
  const rail = el("span", { class: "rail" }, el("span", { class: "marks" }, marks), input);
  const element = el("label", { class: "factor" }, el("span", {}, name), value, rail);

  function set(amount) {
    shift[name] = input.value = amount;
    value.textContent = `${signed(amount)} SD`;
    element.style.setProperty("--now", `${50 + (50 * amount) / REACH}%`);
  }

  input.ariaLabel = name;
  input.oninput = () => {
    set(input.valueAsNumber);
    showCartoon();
  };
  set(0);
  return { element, set };
});

fill(document.querySelector("#factors"), sliders.map(({ element }) => element));
document.querySelector("#cartoon-reset").onclick = () => {
  for (const { set } of sliders) set(0);
  showCartoon();
};
