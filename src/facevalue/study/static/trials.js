// Showing faces and collecting one rating for each.

import { el, sleep } from "../shared/dom.js";
import { countShowing, getImage, respond } from "./connection.js";
import { likert, slider } from "./scales.js";

const PRELOADED = 5; // images fetched and decoded ahead of the current trial
const BLANK_MS = 200;
const FIXATION_MS = 500;
const WARN_SECONDS = 300;

const nextFrame = () => new Promise(requestAnimationFrame);

/** A participant's images by number, each decoded before it is handed out. */
export class Images {
  #loading = new Map();

  constructor(session) {
    this.count = session.examples + session.trials.length;
  }

  preload(from, count = PRELOADED) {
    for (let number = from; number < Math.min(from + count, this.count); number++) {
      if (!this.#loading.has(number)) this.#loading.set(number, this.#load(number));
    }
  }

  take(number) {
    this.preload(number);
    const image = this.#loading.get(number);
    this.#loading.delete(number);
    return image;
  }

  async #load(number) {
    const address = URL.createObjectURL(await getImage(number));
    const image = el("img", { src: address, alt: "A face", draggable: "false" });
    await image.decode();
    URL.revokeObjectURL(address);
    return image;
  }
}

/** The screen for a run of trials on one scale. */
export class Trials {
  constructor(study, session, images, scale) {
    Object.assign(this, { study, session, images });
    this.value = null;
    this.submit = null; // set while a response is awaited
    this.button = el("button", { class: "button primary", onclick: () => this.submit?.() }, "Next");
    this.scale = (study.scale === "likert" ? likert : slider)(scale, study.range, (value) => {
      this.value = value;
      this.button.disabled = value === null;
    });
    this.bar = el("progress", { max: session.trials.length, "aria-label": "Progress" });
    this.count = el("span", { class: "count" });
    this.clock = el("span", { class: "clock" });
    this.frame = el("div", { class: "frame" });
    const hint = el("p", { class: "hint soft" }, `${this.scale.hint} Enter goes on.`);
    this.answer = el("div", { class: "answer" }, this.scale.element, this.button, hint);
    this.element = el(
      "section",
      { class: "trial" },
      el("header", {}, this.bar, this.clock, this.count),
      el("h1", {}, scale.question),
      this.frame,
      this.answer,
    );
  }

  /** Run one trial, and return the number of the next once the server has stored the response. */
  async run(trial) {
    const { practice } = this.session.trials[trial];
    const real = (trials) => trials.filter((one) => !one.practice).length;
    const place = `${real(this.session.trials.slice(0, trial + 1))} / ${real(this.session.trials)}`;
    this.bar.value = trial;
    this.count.textContent = practice ? "Practice" : place;
    this.#showTimeLeft();
    this.#close();
    const image = await this.images.take(this.session.examples + trial);
    image.style.visibility = "hidden";
    this.frame.replaceChildren(image);
    const { onset, shown_ms, showings } = await this.#present(image, trial);
    this.element.dataset.trial = trial;
    const rating = await this.#collect();
    const rt_ms = performance.now() - onset;
    this.#close();
    return (await respond({ trial, rating, rt_ms, shown_ms, showings })).next;
  }

  /** Frames are the clock: the face goes at the frame nearest to the exposure asked for. */
  async #present(image, trial) {
    const exposure = this.study.exposure_ms;
    await nextFrame(); // which does not come while the tab is hidden
    this.frame.classList.toggle("fixation", exposure > 0);
    await sleep(exposure ? FIXATION_MS : BLANK_MS);
    const showings = countShowing(trial);
    let last = await nextFrame();
    const onset = await nextFrame();
    this.frame.classList.remove("fixation");
    image.style.visibility = "visible";
    if (!exposure) return { onset, shown_ms: null, showings };
    let [now, interval] = [onset, onset - last];
    do {
      [last, now] = [now, await nextFrame()];
      interval = Math.min(interval, now - last);
    } while (now - onset < exposure - interval / 2);
    image.remove();
    return { onset, shown_ms: now - onset, showings };
  }

  async #collect() {
    const keys = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "Enter" && !event.repeat) this.submit();
      else if (!this.scale.press(event)) return;
      event.preventDefault();
    };
    this.answer.inert = false;
    this.scale.control.focus({ preventScroll: true });
    document.addEventListener("keydown", keys);
    await new Promise((resolve) => (this.submit = () => this.value !== null && resolve()));
    document.removeEventListener("keydown", keys);
    this.submit = null;
    return this.value;
  }

  #close() {
    delete this.element.dataset.trial;
    this.answer.inert = true;
    this.scale.clear();
    this.frame.replaceChildren();
  }

  #showTimeLeft() {
    const seconds = (this.session.deadline - Date.now()) / 1000;
    const minutes = Math.max(1, Math.ceil(seconds / 60));
    this.clock.textContent = seconds < WARN_SECONDS ? `${minutes} min left` : "";
  }
}
