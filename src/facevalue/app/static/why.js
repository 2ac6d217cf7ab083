// The reasons for a face's impressions: in words in the panel, and drawn on the face.

import { el, fill } from "../shared/dom.js";
import { callJson } from "./api.js";
import { settings } from "./faces.js";
import { signed } from "./trait-row.js";

const list = document.querySelector("#impressions");
const marked = document.querySelector("#marked");
const another = document.querySelector("#another");
let current = null;

const options = settings.explainable.map((name) => el("option", { value: name }, name));
fill(another, el("option", { value: "" }, "Explain another trait…"), options);
another.hidden = !options.length;
another.onchange = () => showWhy(current);

export async function showWhy(face) {
  const traits = [another.value, ...settings.factors].filter(Boolean).join();
  const stillWanted = () => current === face && list.dataset.traits === traits;
  current = face;
  list.dataset.traits = traits;
  marked.src = face.portrait;
  fill(list, el("p", { class: "soft" }, "Measuring the face…"));
  try {
    face.why ??= {};
    face.why[traits] ??= await callJson(`faces/${face.id}/explanation?${new URLSearchParams({ traits })}`);
    if (!stillWanted()) return;
    const all = face.why[traits];
    const pushes = all.flatMap(({ reasons, rest }) => [rest, ...reasons.map(({ push }) => push)]);
    const longest = Math.max(0.6, ...pushes.map(Math.abs));
    fill(list, all.map((impression) => card(impression, longest)));
    list.querySelector("button").click();
  } catch (error) {
    if (stillWanted()) fill(list, el("p", { class: "warn" }, error.message));
  }
}

function card({ trait, score, verdict, reasons, rest, image }, longest) {
  const head = el(
    "button",
    { title: "Show these on the face" },
    el("strong", {}, trait),
    el("span", { class: "soft" }, verdict),
    el("b", {}, `${signed(score)} SD`),
  );
  const rows = reasons.map(({ words, push }, index) => reason(words, push / longest, push, index + 1));
  const onclick = () => {
    marked.src = image;
    for (const button of list.querySelectorAll("button")) button.ariaPressed = button === head;
  };
  const others = reason("everything else", rest / longest, rest);
  return el("article", { class: "impression", onclick }, head, el("ol", {}, rows, others));
}

function reason(words, share, push, number) {
  const bar = el("i");
  bar.style.left = `${50 + 50 * Math.min(0, share)}%`;
  bar.style.width = `${50 * Math.abs(share)}%`;
  return el(
    "li",
    { class: number ? (push > 0 ? "up" : "down") : "rest" },
    el("span", { class: "number" }, number),
    el("span", {}, words),
    el("span", { class: "bar" }, bar),
    el("small", {}, signed(push, 2)),
  );
}
