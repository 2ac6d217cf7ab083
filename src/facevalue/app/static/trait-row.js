// One trait as a slider. Its thumb is the face's score, in SD of the rated faces from their mean.

import { clamp, el } from "../shared/dom.js";

const REACH = 3.5; // SD to either side
const DETENT = 0.06; // SD: this near the face's own score, the trait counts as not moved
const SIDEWAYS = 8; // px

export const signed = (value, digits = 1) =>
  `${value <= -0.5 / 10 ** digits ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;

export class TraitRow {
  /** `onmove(shift)` follows the thumb; `onrelease()` and `onlock()` say what they are. */
  constructor(trait, { onmove, onrelease, onlock }) {
    this.trait = trait;
    this.input = el("input", { type: "range", step: 0.01, "aria-label": trait.name });
    // A finger that lands here may mean to scroll: the thumb waits until it has moved sideways.
    let landed = null;
    this.input.onpointerdown = ({ pointerType, clientX }) => {
      landed = pointerType === "touch" ? { x: clientX, value: this.input.value } : null;
    };
    this.input.onpointermove = ({ clientX }) => {
      if (landed && Math.abs(clientX - landed.x) > SIDEWAYS) landed = null;
    };
    this.input.addEventListener("touchend", () => (landed = null));
    this.input.oninput = () => {
      if (landed) {
        this.input.value = landed.value;
        return;
      }
      const shift = Math.round(20 * (this.input.valueAsNumber - this.own)) / 20;
      onmove(Math.abs(shift) < DETENT ? 0 : shift);
    };
    this.input.onchange = onrelease;
    this.input.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (!step) return;
      event.preventDefault(); // a hundredth of an SD would be too fine for a key
      this.input.valueAsNumber += step / 4;
      this.input.oninput();
      onrelease();
    };
    this.value = el("span", { class: "value" });
    this.lock = el("button", { class: "lock", "aria-label": `Hold ${trait.name}`, onclick: onlock });
    this.lock.title = "Hold this trait while others move";
    const marks = ["spread", "error", "travel", "own"].map((name) => el("i", { class: name }));
    this.element = el(
      "div",
      { class: "trait", "data-trait": trait.name },
      el("span", { class: "label" }, trait.name, trait.ends && el("small", {}, trait.ends)),
      el("div", { class: "rail" }, el("div", { class: "marks" }, marks), this.input),
      this.value,
      this.lock,
    );
  }

  /** `score` is the unchanged face's and `change` is on the same scale. */
  show({ score, change, moved, held, limited, disabled, dragging }) {
    const { mean, sd, error, factor } = this.trait;
    this.own = (score - mean) / sd;
    const reach = Math.max(REACH, Math.abs(this.own));
    const now = this.own + change / sd;
    Object.assign(this.input, { min: -Math.ceil(100 * reach) / 100, max: reach, disabled });
    if (!dragging) this.input.value = now;
    const places = { own: this.own, now, low: now - error / sd, high: now + error / sd };
    for (const [name, place] of Object.entries(places)) {
      this.element.style.setProperty(`--${name}`, `${clamp(50 + (50 * place) / reach, 0, 100)}%`);
    }
    const digits = sd < 3 ? 1 : 0;
    const text = factor ? signed(score + change) : (score + change).toFixed(digits);
    const beside = moved ? `${signed(change / sd)} SD` : `± ${error.toFixed(digits)}`;
    this.value.replaceChildren(el("b", {}, text), el("small", {}, beside));
    this.input.ariaValueText = `${text}, ${beside}`;
    this.element.classList.toggle("moved", moved);
    this.element.classList.toggle("limited", limited);
    this.lock.ariaPressed = held;
    this.lock.disabled = disabled;
  }
}
