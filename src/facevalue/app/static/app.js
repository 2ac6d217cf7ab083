// Which view is shown.

import { showCartoon } from "./cartoon.js";
import "./explore.js";
import { faces, restore } from "./faces.js";
import { showRanking } from "./rank.js";

const VIEWS = ["explore", "rank", "cartoon"];

function route() {
  const view = VIEWS.find((name) => location.hash === `#${name}`) ?? "explore";
  const shown = view === "cartoon" || faces.all.length ? view : "welcome";
  for (const section of document.querySelectorAll("main > section")) {
    section.hidden = section.id !== `${shown}-view`;
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  }
  document.querySelector("#strip").hidden = shown === "cartoon" || shown === "welcome";
  if (shown === "rank") showRanking();
  if (shown === "cartoon") showCartoon();
}

addEventListener("hashchange", route);
faces.addEventListener("change", route);
await restore();
