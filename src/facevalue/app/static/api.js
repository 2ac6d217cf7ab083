// Requests to the app's server, and the line that says what is going on.

const PROBLEM_MS = 8000;

const toast = document.querySelector("#toast");
const jobs = [];
let problems = [];
let timer;

/** The reply to a request, or an error with the server's message. */
export async function call(path, body, method = body ? "POST" : "GET") {
  const json = body && !(body instanceof Blob);
  const reply = await fetch(`api/${path}`, {
    method,
    headers: { "content-type": json ? "application/json" : "application/octet-stream" },
    body: json ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new Error("The app is not answering. Is “facevalue app” still running?");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Error(problem.error ?? "Something went wrong; the terminal says more.");
}

export const callJson = async (...request) => (await call(...request)).json();

/** Run `job` whenever asked, but one at a time: asks that come meanwhile become one more run. */
export function latestOnly(job) {
  let [running, again] = [false, false];
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await job().catch(complain);
    }
    running = false;
  };
}

/** Show `label` while `job` runs, and its error if it fails. */
export async function working(label, job) {
  jobs.push(label);
  showToast();
  try {
    return await job();
  } catch (error) {
    complain(error);
  } finally {
    jobs.splice(jobs.indexOf(label), 1);
    showToast();
  }
}

export function complain({ message }) {
  problems = [...new Set([...problems, message])].slice(-4);
  clearTimeout(timer);
  timer = setTimeout(() => {
    problems = [];
    showToast();
  }, PROBLEM_MS);
  showToast();
}

/** Show a blob or a data URL in an image once it is decoded, so that nothing flickers. */
export async function showPicture(image, picture, stillWanted = () => true) {
  const next = new Image();
  next.src = picture instanceof Blob ? URL.createObjectURL(picture) : picture;
  await next.decode();
  if (!stillWanted()) return URL.revokeObjectURL(next.src);
  URL.revokeObjectURL(image.src);
  image.src = next.src;
}

function showToast() {
  toast.textContent = [...problems, ...jobs.slice(-1)].join("\n");
  toast.hidden = !toast.textContent;
}
