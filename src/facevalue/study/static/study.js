// The order of screens. The server knows where a participant is; this page only asks and shows.

import { el, sleep } from "../shared/dom.js";
import { Refusal, arrive, getStudy, identify, sendSurvey } from "./connection.js";
import { field, readAnswers } from "./survey.js";
import { Images, Trials } from "./trials.js";

const RETRY_MS = 10000;
const ENDINGS = {
  full: ["This study is full", "Thank you for your interest."],
  again: ["You have already started", "To go on, use the browser in which you began."],
  expired: ["Time is up", "Thank you for the ratings that you gave."],
  link: ["This link is incomplete", "Go back to where you found the study, and open it again."],
};

const main = document.querySelector("main");
const study = await getStudy();
document.title = study.title;
document.querySelector("#preview").hidden = !study.preview;
identify(study);

for (let over = false; !over; ) {
  try {
    await takePart();
    over = true;
  } catch (error) {
    // After a response from another tab, ask the server where we are and go on from there.
    over = error.reason !== "turn";
    if (over) showEnding(error);
  }
}

async function takePart() {
  let session = await arrive("resume");
  if (session.stage === "consent") {
    await askConsent();
    session = await waitForPlace();
  }
  if (session.stage === "expired") {
    throw new Refusal({ reason: "expired", error: "The time for this study has run out." });
  }
  if (session.stage === "trials") await rate(session);
  if (session.stage !== "done") session = await askSurvey();
  showDebrief(session);
}

async function askConsent() {
  await ask(study.title, [prose(study.consent)], "I agree to take part");
  if (!study.agreement) return;
  const box = el("input", { type: "checkbox", required: true });
  await ask("Before you start", [el("label", { class: "choice wide" }, box, study.agreement)]);
}

async function waitForPlace() {
  for (;;) {
    try {
      return await arrive("join");
    } catch (error) {
      if (error.reason !== "busy") throw error;
      const advice = "If someone leaves, the study starts here by itself. Keep this page open.";
      show(page("Waiting for a place", el("p", {}, `${error.message} ${advice}`)));
      await sleep(RETRY_MS);
    }
  }
}

async function rate(session) {
  session.deadline = Date.now() + 1000 * session.seconds_left;
  const images = new Images(session);
  let next = session.next;
  if (next === 0) await introduce(session, images);
  let screen = null;
  while (next < session.trials.length) {
    const [before, trial] = [session.trials[next - 1], session.trials[next]];
    const scale = session.scales[trial.scale];
    images.preload(session.examples + next);
    if (before?.scale !== trial.scale && session.scales.length > 1) {
      await introduceBlock(session, next);
      screen = null;
    } else if (before?.practice && !trial.practice) {
      await ask("That was the practice", [el("p", {}, "The real ratings start now.")], "Start");
      screen = null;
    }
    if (!screen) show((screen = new Trials(study, session, images, scale)).element);
    const following = await screen.run(next);
    if (following !== next + 1) screen = null;
    next = following;
  }
}

async function introduce(session, images) {
  images.preload(0, session.examples + 1);
  const count = session.trials.filter((trial) => !trial.practice).length;
  const single = session.scales.length === 1;
  const task = single
    ? `You will rate ${count} faces on this question:`
    : `You will rate ${count / session.scales.length} faces on each of ${session.scales.length} questions, one question at a time.`;
  const brief = "Each face appears only for a moment, so look at the cross that comes before it.";
  await ask(
    "Your task",
    [
      el("p", {}, task),
      single && quote(session.scales[0]),
      study.exposure_ms > 0 && el("p", {}, brief),
      prose(study.instructions),
      el("p", { class: "soft" }, `You have up to ${study.minutes} minutes.`),
    ],
    session.examples || !single ? "Continue" : "Start",
  );
  if (!session.examples) return;
  const faces = Array.from({ length: session.examples }, (_, number) => images.take(number));
  await ask(
    "Some of the faces",
    [
      el("p", {}, "These give you an idea of the range that you will see."),
      el("div", { class: "examples" }, await Promise.all(faces)),
    ],
    single ? "Start" : "Continue",
  );
}

function introduceBlock({ trials, scales }, next) {
  const done = new Set(trials.slice(0, next).map((trial) => trial.scale)).size;
  const practice = trials[next].practice && el("p", {}, "A few practice faces come first.");
  const title = `Question ${done + 1} of ${scales.length}`;
  return ask(title, [quote(scales[trials[next].scale]), practice], "Start");
}

function askSurvey() {
  if (!study.survey.length) return sendSurvey({});
  const fields = study.survey.map((question) => field(question, study.max_answer));
  const send = (form) => sendSurvey(readAnswers(form, study.survey));
  return ask("A few last questions", fields, "Finish", send);
}

function showDebrief({ debrief, code, return_to }) {
  const label = el("span", { class: "soft" }, "Your completion code");
  const back = el("a", { class: "button primary", href: return_to }, "Return to Prolific");
  const box = el("p", { class: "code" }, label, el("strong", {}, code));
  show(page("Thank you", prose(debrief), box, return_to && back));
}

function showEnding(error) {
  const [title, advice] = ENDINGS[error.reason] ?? ["Something went wrong", "Please reload."];
  show(page(title, el("p", {}, error.message), el("p", { class: "soft" }, advice)));
}

/** Show a page with one button. Resolves with what `act(form)` gives, once it is not refused. */
function ask(title, content, label = "Continue", act = () => {}) {
  const button = el("button", { class: "button primary" }, label);
  const problem = el("p", { class: "problem", role: "alert" });
  const form = el("form", {}, content, problem, button);
  show(page(title, form));
  return new Promise((resolve) =>
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      button.disabled = true;
      try {
        resolve(await act(form));
      } catch (error) {
        problem.textContent = error.message;
        button.disabled = false;
      }
    }),
  );
}

function page(title, ...content) {
  return el("section", { class: "page card" }, el("h1", { tabindex: -1 }, title), ...content);
}

function quote({ question, low, high }) {
  const ends = el("span", { class: "soft" }, `from “${low}” to “${high}”`);
  return el("p", { class: "question" }, el("strong", {}, question), ends);
}

/** The researcher's Markdown, which the server has rendered with any HTML in it escaped. */
function prose(html) {
  const element = el("div", { class: "prose" });
  element.innerHTML = html;
  for (const link of element.querySelectorAll("a")) link.target = "_blank";
  return element;
}

function show(screen) {
  main.replaceChildren(screen);
  scrollTo(0, 0);
  screen.querySelector("h1").focus({ preventScroll: true });
}
