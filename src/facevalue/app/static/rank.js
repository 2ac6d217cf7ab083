// Ranking the photos for a wanted impression.

import { el, fill } from "../shared/dom.js";
import { callJson, latestOnly, working } from "./api.js";
import { faces, select, settings } from "./faces.js";
import { signed } from "./trait-row.js";

const [chips, list, verdict] = ["wants", "ranking", "verdict"].map((id) => document.getElementById(id));
const offered = [...settings.explainable, ...settings.factors]; // never skin colour, say
const want = new Map([[offered[0], 1]]);
let shown = "";

export const showRanking = latestOnly(async () => {
  const contest = { faces: faces.all.map(({ id }) => id), want: Object.fromEntries(want) };
  if (JSON.stringify(contest) === shown) return;
  if (!want.size || contest.faces.length < 2) {
    shown = "";
    fill(list);
    fill(verdict, want.size ? "Add more photos of the same person to compare." : "Choose a trait.");
    return;
  }
  list.ariaBusy = true;
  const ranking = await working("Comparing…", () => callJson("ranking", contest));
  list.ariaBusy = false;
  shown = ranking ? JSON.stringify(contest) : "";
  fill(verdict, ranking?.verdict);
  fill(list, ranking?.photos.map((photo, place) => tile(photo, ranking.badges[place])));
});

function tile({ id, rank, file, score, reasons, notes }, badge) {
  const face = faces.all.find((one) => one.id === id);
  const label = rank ? [rank, badge].filter(Boolean).join(" · ") : "not ranked";
  const link = { href: "#explore", title: "Explore this photo", onclick: () => select(face) };
  return (
    face &&
    el(
      "li",
      { class: badge ? "card leading" : "card" },
      el("a", link, el("img", { src: face.portrait, alt: file }), el("span", { class: "tag" }, label)),
      el(
        "div",
        {},
        el("h2", {}, el("span", {}, file), rank && el("b", {}, `${signed(score, 2)} SD`)),
        reasons && el("p", { class: "soft" }, reasons),
        notes && el("p", { class: "warn" }, notes),
      ),
    )
  );
}

function chip(name) {
  const button = el("button", { class: "chip" });
  const show = () => {
    button.ariaPressed = want.has(name);
    button.classList.toggle("less", want.get(name) < 0);
    button.textContent = want.get(name) < 0 ? `less ${name}` : name;
  };
  button.onclick = () => {
    if (want.get(name) < 0) want.delete(name);
    else want.set(name, want.has(name) ? -1 : 1);
    show();
    showRanking();
  };
  show();
  return button;
}

fill(chips, offered.map(chip));
