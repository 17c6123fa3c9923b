// Shows the course in a frame, and reports to a learning platform by SCORM 1.2. Only a lesson's first answer counts.

const VERSION = 1;
const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));
/** @type {Map<string, number>} */
const rightOptions = new Map(JSON.parse(frame.dataset.answers ?? ""));

/**
 * The platform offers its API on a window above this one, or above the one that opened it.
 * @param {Loose} start
 * @returns {Loose | undefined}
 */
function findApi(start) {
  try {
    return start?.API ?? (start?.parent === start ? findApi(start.opener) : start && findApi(start.parent));
  } catch {
    return undefined; // that window belongs to another site
  }
}

const api = findApi(window);
api?.LMSInitialize("");
const get = (/** @type {string} */ name) => String(api?.LMSGetValue(`cmi.${name}`) ?? "");

/**
 * Return whether the platform has stored all the values.
 * @param {Record<string, unknown>} values
 */
function store(values) {
  const replies = Object.entries(values).map(([name, value]) => api?.LMSSetValue(`cmi.${name}`, String(value)));
  return [...replies, api?.LMSCommit("")].every((reply) => String(reply) === "true");
}

/** @type {Map<string, boolean | null>} */
const answers = new Map(JSON.parse(get("suspend_data") || "{}").answers);

/** @param {Attempt} attempt */
function report({ slug, guess, isRight }) {
  answers.set(slug, isRight);
  const [marks, at] = [
    [...rightOptions.keys()].map((each) => answers.get(each)),
    `interactions.${Number(get("interactions._count"))}`,
  ];
  // Recording interactions is optional for a platform, so a refusal of them is no failure.
  store({
    [`${at}.id`]: slug.replace(/[^\w-]/g, "_"),
    [`${at}.type`]: "choice",
    [`${at}.correct_responses.0.pattern`]: rightOptions.get(slug),
    ...(guess ? { [`${at}.student_response`]: guess } : {}),
    [`${at}.result`]: isRight ? "correct" : "wrong",
  });
  return store({
    suspend_data: JSON.stringify({ version: VERSION, answers: [...answers] }),
    "core.score.min": 0,
    "core.score.max": 100,
    "core.score.raw": Math.round((100 * marks.filter(Boolean).length) / marks.length),
    "core.lesson_status": marks.includes(undefined) ? "incomplete" : "completed",
  });
}

addEventListener("message", ({ data: { attempt }, source, ports: [port] }) => {
  if (source !== frame.contentWindow) return;
  const isStored = attempt && !answers.has(attempt.slug) ? report(attempt) : Boolean(api);
  port.postMessage({ answers: [...answers], isStored });
});
frame.onload = () => store({ "core.lesson_location": frame.contentWindow?.location.pathname.split("/").pop() });

const openedAt = Date.now();
let isOpen = true;
function finish() {
  if (!isOpen) return;
  isOpen = false;
  store({ "core.session_time": new Date(Date.now() - openedAt).toISOString().slice(11, 19) });
  api?.LMSFinish("");
}
addEventListener("pagehide", finish);

// "suspend" makes the platform keep the attempt, even if the window is closed without warning.
store({
  "core.exit": "suspend",
  ...(get("core.lesson_status") === "completed" ? {} : { "core.lesson_status": "incomplete" }),
});
frame.src = `./${get("core.lesson_location") || "index.html"}`;

export {};
